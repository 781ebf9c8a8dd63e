package entry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// List is entries in order. In JSON each is an object with a "kind" beside its own fields.
type List []Entry

// Values returns a copy of the list with no nil in it, and each pointer to an entry replaced by the entry.
func (l List) Values() List {
	values := make(List, 0, len(l))
	for _, e := range l {
		if e != nil {
			values = append(values, e.value())
		}
	}
	return values
}

// MarshalJSON implements [json.Marshaler].
func (l List) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	var fields bytes.Buffer
	encoder := json.NewEncoder(&fields)
	encoder.SetEscapeHTML(false) // that is the outer encoder's choice
	for i, e := range l.Values() {
		fields.Reset()
		if err := encoder.Encode(e); err != nil {
			return nil, fmt.Errorf("entry %d (%s): %w", i, e.Kind(), err)
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(fmt.Appendf(out, `{"kind":%q,`, e.Kind()), fields.Bytes()[1:]...)
	}
	return append(out, ']'), nil
}

// UnmarshalJSON implements [json.Unmarshaler]. An unknown kind is an error.
func (l *List) UnmarshalJSON(data []byte) error {
	var objects []json.RawMessage
	if err := json.Unmarshal(data, &objects); err != nil {
		return err
	}
	var list List
	for i, object := range objects {
		var head struct{ Kind string }
		if err := json.Unmarshal(object, &head); err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		kind := slices.IndexFunc(zeroEntries, func(e Entry) bool { return e.Kind() == head.Kind })
		if kind < 0 {
			return fmt.Errorf("entry %d has the unknown kind %q; if a newer release wrote it, upgrade", i, head.Kind)
		}
		e := reflect.New(reflect.TypeOf(zeroEntries[kind])).Interface().(Entry)
		if err := json.Unmarshal(object, e); err != nil {
			return fmt.Errorf("entry %d (%s): %w", i, head.Kind, err)
		}
		list = append(list, e.value())
	}
	*l = list
	return nil
}
