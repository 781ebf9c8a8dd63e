package learned

// The signals. Each lies between about 0 and 1, and none depends on the scale
// of a model's similarities or on the size of the corpus.
const (
	textScore = iota
	textWords
	noWords
	fileScore
	fileWords
	bestScore
	bestWords
	fileLead

	similarity
	fileSimilarity
	bestSimilarity

	symbolWords
	symbolCovered
	fileSymbols
	bestSymbols
	fileSymbolsLead

	defines
	fileDefines
	spells
	fileSpells
	exactSymbol
	qualified
	definesType

	nameWords
	nameCovered
	nameComplete
	nameExact
	nameFirst
	nameMatches
	nameLead
	nameDistinctive
	nameSurplus
	nameAndText
	nameAndSize
	nameOfPackage
	directoryWords
	directoryCovered
	mentioned
	inTrace
	atTraceLine

	testFile
	exampleFile
	documentFile
	dataFile
	generatedFile
	foreignFile
	askedFor
	headerFile
	entryFile
	depth
	fileSize
	tinyFile
	unusualSize

	typeKind
	functionKind
	importKind
	commentKind
	noSymbol
	lineCount

	proximity
	lineWords
	commentWords
	exactName
	exactPhrase

	nameSoft
	symbolSoft

	signalCount
)

type values [signalCount]float32

// A family is what an ablation leaves out at once.
const (
	textFamily       = "fragment terms"
	fileFamily       = "file terms"
	vectorFamily     = "vectors"
	symbolFamily     = "symbol names"
	definitionFamily = "definitions"
	pathFamily       = "path"
	traceFamily      = "mentions and frames"
	roleFamily       = "file role"
	shapeFamily      = "size and kind"
	phraseFamily     = "proximity and exact text"
	softFamily       = "near words"
)

var signals = [signalCount]struct{ name, family string }{
	textScore:        {"text", textFamily},
	textWords:        {"words", textFamily},
	noWords:          {"no words", textFamily},
	fileScore:        {"file text", fileFamily},
	fileWords:        {"file words", fileFamily},
	bestScore:        {"file's best text", fileFamily},
	bestWords:        {"file's best words", fileFamily},
	fileLead:         {"file text lead", fileFamily},
	similarity:       {"vector", vectorFamily},
	fileSimilarity:   {"file vector", vectorFamily},
	bestSimilarity:   {"file's best vector", vectorFamily},
	symbolWords:      {"symbol words", symbolFamily},
	symbolCovered:    {"symbol covered", symbolFamily},
	fileSymbols:      {"file symbols", symbolFamily},
	bestSymbols:      {"file's best symbol", symbolFamily},
	fileSymbolsLead:  {"file symbols lead", symbolFamily},
	defines:          {"defines", definitionFamily},
	fileDefines:      {"file defines", definitionFamily},
	spells:           {"defines the words", definitionFamily},
	fileSpells:       {"file defines the words", definitionFamily},
	exactSymbol:      {"exact symbol", definitionFamily},
	qualified:        {"qualifier", definitionFamily},
	definesType:      {"defines a type", definitionFamily},
	nameWords:        {"file name words", pathFamily},
	nameCovered:      {"file name covered", pathFamily},
	nameComplete:     {"file name complete", pathFamily},
	nameExact:        {"file name exact", pathFamily},
	nameFirst:        {"file name early", pathFamily},
	nameMatches:      {"file name matches", pathFamily},
	nameLead:         {"file name lead", pathFamily},
	nameDistinctive:  {"file name distinctive", pathFamily},
	nameSurplus:      {"file name surplus", pathFamily},
	nameAndText:      {"file name and text", pathFamily},
	nameAndSize:      {"file name and size", pathFamily},
	nameOfPackage:    {"package name", pathFamily},
	directoryWords:   {"directory words", pathFamily},
	directoryCovered: {"directory covered", pathFamily},
	mentioned:        {"path mentioned", traceFamily},
	inTrace:          {"in the trace", traceFamily},
	atTraceLine:      {"at the trace's line", traceFamily},
	testFile:         {"test", roleFamily},
	exampleFile:      {"example", roleFamily},
	documentFile:     {"document", roleFamily},
	dataFile:         {"data", roleFamily},
	generatedFile:    {"generated", roleFamily},
	foreignFile:      {"vendored", roleFamily},
	askedFor:         {"role asked for", roleFamily},
	headerFile:       {"header", roleFamily},
	entryFile:        {"package file", roleFamily},
	depth:            {"depth", shapeFamily},
	fileSize:         {"file size", shapeFamily},
	tinyFile:         {"tiny file", shapeFamily},
	unusualSize:      {"unusual size", shapeFamily},
	typeKind:         {"type", shapeFamily},
	functionKind:     {"function", shapeFamily},
	importKind:       {"imports", shapeFamily},
	commentKind:      {"comment", shapeFamily},
	noSymbol:         {"no symbol", shapeFamily},
	lineCount:        {"lines", shapeFamily},
	proximity:        {"proximity", phraseFamily},
	lineWords:        {"words on one line", phraseFamily},
	commentWords:     {"words in comments", phraseFamily},
	exactName:        {"exact name", phraseFamily},
	exactPhrase:      {"exact phrase", phraseFamily},
	nameSoft:         {"near file name", softFamily},
	symbolSoft:       {"near symbol", softFamily},
}

// Families returns the family of each signal.
func Families() []string {
	families := make([]string, signalCount)
	for i, s := range signals {
		families[i] = s.family
	}
	return families
}
