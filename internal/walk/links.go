package walk

// Why a symbolic link is left out. One that an ignore rule or its name leaves out has that reason instead.
const (
	// What these lead to is not in the index, unless links are followed.
	SkipLinkedDir  = "symbolic link to a directory outside the root"
	SkipLinkedFile = "symbolic link to a file outside the root"
	// What these lead to is judged, and indexed, under its real path.
	SkipLinkedDirInside  = "symbolic link to a directory inside the root"
	SkipLinkedFileInside = "symbolic link to a file inside the root"
)
