package secrets

import (
	"encoding/csv"
	"strings"
)

// secretColumns masks the columns of a CSV or TSV file whose heading is a secret's name.
func (s *scanner) secretColumns() {
	if s.format.separator == 0 {
		return
	}
	rows := csv.NewReader(strings.NewReader(s.text))
	rows.Comma, rows.LazyQuotes, rows.FieldsPerRecord = s.format.separator, true, -1
	headings, _ := rows.Read() // an empty text has none
	var columns []int
	for i, heading := range headings {
		if heading = strings.ReplaceAll(strings.TrimSpace(heading), " ", "_"); heading != "" && only(heading, nameChar) && sensitivityOf(heading) >= credential {
			columns = append(columns, i)
		}
	}
	for len(columns) > 0 {
		at := int(rows.InputOffset())
		cells, err := rows.Read()
		if err != nil {
			return
		}
		row := s.text[:rows.InputOffset()]
		for _, i := range columns {
			if i >= len(cells) {
				break
			}
			line, column := rows.FieldPos(i)
			if first, _ := rows.FieldPos(0); line != first {
				break // a cell before it has several lines
			}
			start := min(at+len(row[at:])-len(strings.TrimLeft(row[at:], "\r\n"))+column-1, len(row))
			if v, ok := quoted(row, start); ok {
				s.password(v.start, v.end, "password-column")
			} else {
				s.password(start, min(start+len(cells[i]), lineEnd(row, start)), "password-column")
			}
		}
	}
}
