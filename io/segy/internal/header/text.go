package header

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// A text header is a deck of cards, each of which starts with its number.
const (
	Columns   = 80
	CardCount = TextBytes / Columns
	CardWidth = Columns - len("C40 ")
)

// Text decodes a text header as whichever of EBCDIC and ASCII has the more
// printable characters. All others become spaces, so it is safe to print.
func Text(block []byte) (text, encoding string) {
	ebcdic, ascii := make([]byte, len(block)), make([]byte, len(block))
	lead := 0
	for n, b := range block {
		ebcdic[n], ascii[n] = ' ', ' '
		if r := charmap.CodePage037.DecodeByte(b); printable(r) {
			ebcdic[n] = byte(r)
			lead++
		}
		// An EBCDIC space is an ASCII @, which would make blank EBCDIC a tie.
		if printable(rune(b)) {
			ascii[n] = b
			if b != '@' {
				lead--
			}
		}
	}
	if lead > 0 {
		return string(ebcdic), "EBCDIC"
	}
	return string(ascii), "ASCII"
}

func printable(r rune) bool { return r >= ' ' && r <= '~' }

// Wrap cuts decoded text into its 80-column lines, without trailing blanks.
func Wrap(text string) string {
	return strings.TrimRight(strings.Join(Cards(text), "\n"), "\n")
}

// Cards is [Wrap] as a list, with the blank cards at its end.
func Cards(text string) (cards []string) {
	for ; len(text) >= Columns; text = text[Columns:] {
		cards = append(cards, strings.TrimRight(text[:Columns], " "))
	}
	return cards
}

// EndsText reports whether an extended text header is marked as the last.
func EndsText(block []byte) bool {
	ebcdic, _ := charmap.CodePage037.NewDecoder().Bytes(block) // every byte has a meaning
	for _, text := range [][]byte{block, ebcdic} {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(string(text), " ", "")), "((seg:endtext))") {
			return true
		}
	}
	return false
}

var cardNumber = regexp.MustCompile(`^[Cc] ?(\d\d?)(?:[ :.]|$)|^[Cc]$`)

// Card returns the card at an index, which holds line.
func Card(index int, line string) string { return fmt.Sprintf("C%2d %s", index+1, line) }

// Numbered reports whether a card starts with a number, as in "C 1" or "C01".
func Numbered(card string) bool { return cardNumber.MatchString(card) }

// CardText returns what follows the number of a card.
func CardText(card string) string {
	return strings.TrimRight(card[len(cardNumber.FindString(card)):], " ")
}

// Renumber gives a card the number of an index, if it has another.
func Renumber(card string, index int) string {
	if found := cardNumber.FindStringSubmatch(card); found == nil || strings.TrimLeft(found[1], "0") == strconv.Itoa(index+1) {
		return card
	}
	return Card(index, CardText(card))
}

// Encodable reports whether EBCDIC has a character that shows as c does.
func Encodable(c rune) bool { return printable(c) || c > 0xa0 && c <= 0xff }

// EncodeCards pads or cuts each card to its width, and encodes them in EBCDIC, or in
// ASCII if that is asked for and will do. What neither has becomes a question mark.
func EncodeCards(cards []string, ascii bool) (block []byte) {
	var text []rune
	for _, card := range cards {
		for _, c := range fmt.Sprintf("%-*.*s", Columns, Columns, card) {
			if !Encodable(c) {
				c = '?'
			}
			text, ascii = append(text, c), ascii && printable(c)
		}
	}
	if ascii {
		return []byte(string(text))
	}
	block, _ = charmap.CodePage037.NewEncoder().Bytes([]byte(string(text))) // it has all of Latin-1
	return block
}
