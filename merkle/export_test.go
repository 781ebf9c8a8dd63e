package merkle

// The causes of a failure to decode.
var ErrCorrupt, ErrVersion = errCorrupt, errVersion
