package retrieve_test

import (
	"testing"

	"github.com/codeindex-go/indexer/retrieve"
)

func TestAccentsFold(t *testing.T) {
	t.Parallel()
	docs := map[string]string{
		"fr.py": "Génère le relevé détaillé.", "de.py": "Prüft die Größe.", "vi.py": "Kiểm tra mật khẩu đúng.", "el.py": "Ο φόρος.",
		"pl.py": "Hasło użytkownika.", "ko.py": "\u1111\u1161\u110b\u1175\u11af", "mac.py": "cre\u0300me bru\u0302le\u0301e", "ar.py": "كَتَبَ",
		"es.py": "El año.", "plain.py": "El ano.", "tr.py": "İŞLEM kaydı.", "camel.py": "calculerDétailÉlève",
	}
	files := map[string]string{}
	for path, doc := range docs {
		files[path] = "def f():\n    # " + doc + "\n    pass\n"
	}
	ix := build(t, files)
	for query, want := range map[string]string{
		"releve detaille": "fr.py", "releve\u0301 de\u0301taille\u0301": "fr.py", "RELEVÉ": "fr.py", "grosse": "de.py", "mat khau dung": "vi.py",
		"ΦΟΡΟΣ": "el.py", "haslo": "pl.py", "파일": "ko.py", "crème brûlée": "mac.py", "brulee": "mac.py", "كتب": "ar.py",
		"año": "es.py", "islem kaydi": "tr.py", "eleve": "camel.py", "calculerDetailEleve": "camel.py",
	} {
		result, err := ix.Search(t.Context(), retrieve.Query{Text: query, Mode: retrieve.Lexical})
		if err != nil || len(result.Fragments) == 0 || result.Fragments[0].Path != want {
			t.Errorf("%q: got %+v, %v; want %s", query, result.Fragments, err, want)
		}
	}
}

func TestRussianIsFoundInAnotherInflection(t *testing.T) {
	ix := build(t, map[string]string{
		"a.py": "def a():\n    \"\"\"Открывает соединение с базой.\"\"\"\n",
		"b.py": "def b():\n    \"\"\"Проверяет пароли пользователей.\"\"\"\n",
	})
	found := search(t, ix, retrieve.Query{Text: "пароль пользователя", Mode: retrieve.Lexical}).Fragments
	if len(found) != 1 || found[0].Path != "b.py" {
		t.Errorf("got %+v", found)
	}
}
