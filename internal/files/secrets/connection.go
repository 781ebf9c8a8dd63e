package secrets

import "strings"

const (
	maxUserinfo = 512
	urlEnd      = " \t\r\n\"'`<>\\"
)

// urlPassword masks the password of scheme://user:password@host. The user
// starts at at.
func (s *scanner) urlPassword(at int) {
	if at < s.urlDone {
		return
	}
	text := s.text[:min(at+maxUserinfo, len(s.text))]
	text = text[:until(text, at, urlEnd)]
	colon := until(text, at, ":/")
	if byteAt(text, colon) != ':' {
		// A token can stand in for the user.
		if sign := until(text[:colon], at, "@"); sign < colon && sign-at >= 20 && only(text[at:sign], nameChar) && isRandom(text[at:sign]) {
			s.add(at, sign, "url-password")
		}
		return
	}
	sign := until(text, colon, "@")
	if sign == len(text) || strings.ContainsAny(text[at:colon], "[,(") {
		return
	}
	// People leave @ and / in passwords unescaped, but host:80/@me has a port.
	if port := skip(text, colon+1, digit); strings.Contains(text[colon:sign], "/") && (port > colon+1 && !is(text[port], letter) || strings.Contains(text[colon:sign], "://")) {
		return
	}
	sign += strings.LastIndexByte(text[sign:until(text, sign, "/?,")], '@')
	s.urlDone = sign
	if hasAnyPrefix(text[colon+1:], "x-oauth-basic@", "x-access-token@") {
		s.password(at, colon, "url-password") // the user is the token
	} else {
		s.password(colon+1, sign, "url-password")
	}
}

// sqlPassword masks the password of IDENTIFIED [WITH plugin] BY 'password'.
func (s *scanner) sqlPassword(at, end int) {
	text := s.text[:min(end+maxUserinfo, len(s.text))]
	if hasPrefixFold(text[end:], "with ") {
		end = skipBlanks(text, skip(text, end+len("with "), nameChar))
	}
	if !hasPrefixFold(text[end:], "by ") {
		return
	}
	v, ok := quoted(text, end+len("by "))
	if ok && (text[at] == 'I' && text[at+1] == 'D' || containsAny(strings.ToLower(lineBefore(text, at)), "create user", "alter user", "grant ")) {
		s.password(v.start, v.end, "password")
	}
}

// dsnPassword masks the password of user:password@tcp(host) for MySQL, or of
// jdbc:oracle:thin:user/password@host.
func (s *scanner) dsnPassword(at, end int) {
	if s.text[at] == ':' {
		text := s.text[:min(end+maxUserinfo, len(s.text))]
		slash := skip(text, end, nameChar)
		if sign := until(text, slash, urlEnd+"@"); byteAt(text, slash) == '/' && byteAt(text, sign) == '@' {
			s.password(slash+1, sign, "url-password")
		}
		return
	}
	before := lineBefore(s.text, at)
	before = before[strings.LastIndexAny(before, urlEnd)+1:]
	if _, password, ok := strings.Cut(before, ":"); ok && !strings.HasPrefix(password, "//") {
		s.password(at-len(password), at, "url-password")
	}
}

// password masks text that its place shows to be a password.
func (s *scanner) password(start, end int, rule string) {
	if value := s.text[start:end]; len(value) >= 3 && !isPlaceholder(value) {
		s.add(start, end, rule)
	}
}

// schemeToken masks the credentials after "Bearer ", "Basic " or "Token ".
func (s *scanner) schemeToken(at, start int) {
	end := skip(s.text, start, nameChar|base64Char)
	token := s.text[start:end]
	if len(token) < 8 || isPlaceholder(token) {
		return
	}
	inHeader := strings.Contains(strings.ToLower(s.text[max(at-24, 0):at]), "authorization")
	opaque := has(token, digit) || strings.HasSuffix(token, "=")
	if inHeader && (opaque || isRandom(token) || len(token) >= 16 && has(token, lower)) || len(token) >= 16 && opaque && isRandom(token) && byteAt(s.text, end) != '(' && !strings.Contains(strings.TrimRight(token, "="), "=") {
		s.add(start, end, "authorization")
	}
}

// commandPassword masks the passwords of curl -u user:password, mysql
// -ppassword, sshpass -p password and docker login -p password.
func (s *scanner) commandPassword(command string, at int) {
	text := s.text[:min(at+maxUserinfo, len(s.text))]
	for at < len(text) && text[at] != '\n' && text[at] != '|' && text[at] != '&' && text[at] != ';' {
		if strings.HasPrefix(text[at:], "\\\n") {
			at++
		}
		at++
		if byteAt(text, at) != '-' || !isSpace(text[at-1]) && text[at-1] != '"' {
			continue
		}
		if start := passwordOption(command, text, at); start > 0 {
			v, ok := quoted(text, start)
			if !ok {
				v = value{start: start, end: until(text, start, urlEnd)}
			}
			if command == "curl " {
				v.start = min(until(text[:v.end], v.start, ":")+1, v.end)
			}
			if !only(text[v.start:v.end], digit|tokenPunct) { // docker run --name mysql -p3306:3306
				s.password(v.start, v.end, "command-password")
			}
			return
		}
	}
}

// passwordOption is where the option at at has a password, or 0.
func passwordOption(command, text string, at int) int {
	switch option := text[at:]; {
	case command == "curl " && hasAnyPrefix(option, "-u ", "--user ", "--user="):
		return until(text, at, " =") + 1
	case command == "mysql" && strings.HasPrefix(option, "-p"):
		return at + 2
	case (command == "sshpass " || command == "docker login ") && strings.HasPrefix(option, "-p"):
		return skipBlanks(text, at+2)
	}
	return 0
}

// inlineCredentials masks the second line of OpenVPN's <auth-user-pass>.
func (s *scanner) inlineCredentials(at int) {
	text := s.text[:min(at+maxUserinfo, len(s.text))]
	if at < len(text) && isSpace(text[at]) {
		start := skipSpace(text, lineEnd(text, skipSpace(text, at)))
		s.password(start, lineEnd(text, start), "password")
	}
}

// secureString masks the literal that PowerShell's ConvertTo-SecureString is given.
func (s *scanner) secureString(at int) {
	text := s.text[:min(at+maxUserinfo, len(s.text))]
	if start := until(text[:lineEnd(text, at)], at, `"'|;)`); start < len(text) {
		if v, ok := quoted(text, start); ok {
			s.password(v.start, v.end, "password")
		}
	}
}

// randomWords masks the words that look generated, up to the first of some characters.
func (s *scanner) randomWords(at int, ends, rule string) {
	text := s.text[:min(at+maxUserinfo, len(s.text))]
	for text = text[:until(text, at, ends)]; at < len(text); {
		end := skip(text, at, nameChar)
		if word := text[at:end]; len(word) >= 16 && has(word, letter) && isRandom(word) && !isPlaceholder(word) {
			s.add(at, end, rule)
		}
		at = end + 1
	}
}
