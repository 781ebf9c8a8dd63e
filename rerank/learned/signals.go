package learned

// The signals. Each lies between about 0 and 1, and none depends on the scale
// of a model's similarities or on the size of the corpus.
const (
	textScore = iota
	textWords
	noWords
	textRank
	textInFile
	compoundScore
	rarest
	uniqueWord
	fileCompounds
	titleScore
	fileTitle
	namedInTitle
	fileInTitle
	wholeScore
	wholeWords
	wholeTitle
	laterPart
	functionLines
	localScore
	localLead
	neighbours
	siblings
	fileScore
	fileWords
	bestScore
	bestWords
	fileLead
	fileOffers

	similarity
	fileSimilarity
	bestSimilarity
	similarityRank
	similarityLead
	textAndVector
	vectorForWords
	textOfFewWords

	symbolWords
	symbolCovered
	bareWords
	parentCovered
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
	named
	parentNamed
	constructs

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
	traceFunction
	innermostFrame

	testFile
	exampleFile
	documentFile
	dataFile
	generatedFile
	foreignFile
	askedFor
	headerFile
	entryFile
	migrationFile
	usualLanguage
	depth
	fileSize
	tinyFile
	unusualSize

	typeKind
	functionKind
	testKind
	valueKind
	privateName
	importKind
	commentKind
	noSymbol
	lineCount
	fewLines
	branches
	commentLines

	proximity
	lineWords
	commentWords
	headWords
	stringWords
	codeWords
	density
	longestRun
	sharedPairs
	exactName
	exactPhrase
	calledByMatch
	callsMatch

	nameSoft
	symbolSoft
	labelVector
	bareVector
	titleVector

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
	contextFamily    = "place in the file"
	rareFamily       = "rare words"
	titleFamily      = "title"
	wholeFamily      = "whole function"
	callFamily       = "calls"
	softFamily       = "near words"
)

var signals = [signalCount]struct{ name, family string }{
	textScore:        {"text", textFamily},
	textWords:        {"words", textFamily},
	noWords:          {"no words", textFamily},
	textRank:         {"text rank", textFamily},
	textInFile:       {"text, within the file", textFamily},
	compoundScore:    {"identifiers", rareFamily},
	rarest:           {"rarest word", rareFamily},
	uniqueWord:       {"word found nowhere else", rareFamily},
	fileCompounds:    {"file identifiers", rareFamily},
	titleScore:       {"title", titleFamily},
	fileTitle:        {"file title", titleFamily},
	namedInTitle:     {"named in the title", titleFamily},
	fileInTitle:      {"file named in the title", titleFamily},
	wholeScore:       {"function text", wholeFamily},
	wholeWords:       {"function words", wholeFamily},
	wholeTitle:       {"function title", wholeFamily},
	laterPart:        {"later part", wholeFamily},
	functionLines:    {"function lines", wholeFamily},
	localScore:       {"words rare in the file", contextFamily},
	localLead:        {"lead in the file", contextFamily},
	neighbours:       {"neighbours", contextFamily},
	siblings:         {"same type", contextFamily},
	fileScore:        {"file text", fileFamily},
	fileWords:        {"file words", fileFamily},
	bestScore:        {"file's best text", fileFamily},
	bestWords:        {"file's best words", fileFamily},
	fileLead:         {"file text lead", fileFamily},
	fileOffers:       {"file's candidates", fileFamily},
	similarity:       {"vector", vectorFamily},
	fileSimilarity:   {"file vector", vectorFamily},
	bestSimilarity:   {"file's best vector", vectorFamily},
	similarityRank:   {"vector rank", vectorFamily},
	similarityLead:   {"vector lead", vectorFamily},
	textAndVector:    {"text and vector", vectorFamily},
	vectorForWords:   {"vector, where words fail", vectorFamily},
	textOfFewWords:   {"text, where words fail", vectorFamily},
	symbolWords:      {"symbol words", symbolFamily},
	symbolCovered:    {"symbol covered", symbolFamily},
	bareWords:        {"own name words", symbolFamily},
	parentCovered:    {"parent covered", symbolFamily},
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
	named:            {"named", definitionFamily},
	parentNamed:      {"parent named", definitionFamily},
	constructs:       {"constructor of a named type", definitionFamily},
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
	traceFunction:    {"function in the trace", traceFamily},
	innermostFrame:   {"innermost frame", traceFamily},
	testFile:         {"test", roleFamily},
	exampleFile:      {"example", roleFamily},
	documentFile:     {"document", roleFamily},
	dataFile:         {"data", roleFamily},
	generatedFile:    {"generated", roleFamily},
	foreignFile:      {"vendored", roleFamily},
	askedFor:         {"role asked for", roleFamily},
	headerFile:       {"header", roleFamily},
	entryFile:        {"package file", roleFamily},
	migrationFile:    {"migration", roleFamily},
	usualLanguage:    {"usual language", roleFamily},
	depth:            {"depth", shapeFamily},
	fileSize:         {"file size", shapeFamily},
	tinyFile:         {"tiny file", shapeFamily},
	unusualSize:      {"unusual size", shapeFamily},
	typeKind:         {"type", shapeFamily},
	functionKind:     {"function", shapeFamily},
	testKind:         {"test case", shapeFamily},
	valueKind:        {"value or declaration", shapeFamily},
	privateName:      {"private", shapeFamily},
	importKind:       {"imports", shapeFamily},
	commentKind:      {"comment", shapeFamily},
	noSymbol:         {"no symbol", shapeFamily},
	lineCount:        {"lines", shapeFamily},
	fewLines:         {"few lines", shapeFamily},
	branches:         {"branches", shapeFamily},
	commentLines:     {"comment lines", shapeFamily},
	proximity:        {"proximity", phraseFamily},
	lineWords:        {"words on one line", phraseFamily},
	commentWords:     {"words in comments", phraseFamily},
	headWords:        {"words in the head", phraseFamily},
	stringWords:      {"words in strings", phraseFamily},
	codeWords:        {"words in code", phraseFamily},
	density:          {"density", phraseFamily},
	longestRun:       {"quoted run", phraseFamily},
	sharedPairs:      {"word pairs", phraseFamily},
	exactName:        {"exact name", phraseFamily},
	exactPhrase:      {"exact phrase", phraseFamily},
	calledByMatch:    {"called by a match", callFamily},
	callsMatch:       {"calls a match", callFamily},
	nameSoft:         {"near file name", softFamily},
	symbolSoft:       {"near symbol", softFamily},
	labelVector:      {"vector of the names", softFamily},
	bareVector:       {"vector of the own name", softFamily},
	titleVector:      {"vector of the title", softFamily},
}

// Names returns the name of each signal.
func Names() []string {
	names := make([]string, signalCount)
	for i, s := range signals {
		names[i] = s.name
	}
	return names
}

// Families returns the family of each signal.
func Families() []string {
	families := make([]string, signalCount)
	for i, s := range signals {
		families[i] = s.family
	}
	return families
}
