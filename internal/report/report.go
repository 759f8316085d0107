// Package report writes the HTML pages about a training run and an evaluation. A page is one file that fetches nothing.
package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"sync"
)

//go:embed *.html
var files embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent":    func(v float64) string { return fmt.Sprintf("%.2f%%", 100*v) },
		"codePoints": func(s string) string { return fmt.Sprintf("%U", []rune(s)[0]) },
		"data": func(kind string, content []byte) template.URL {
			return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content))
		},
	}).ParseFS(files, "*.html"))
})

func render(name string, data any) ([]byte, error) {
	var page bytes.Buffer
	err := pages().ExecuteTemplate(&page, name, data)
	return page.Bytes(), err
}

// Fact is a row of a table of settings.
type Fact struct{ Name, Value string }
