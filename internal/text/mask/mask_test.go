package mask_test

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/text/mask"
)

const (
	address = "user1@example.com"
	phone   = "+1-201-555-0101"
	card    = "4000-0000-0000-0010"
)

// What stands between « and » is masked.
func TestText(t *testing.T) {
	for standIn, texts := range map[string][]string{
		address: {
			"Write to «jo.o'neil+shop@mail.example.co.uk».", "<«JOSÉ@exämple.de»>", "'«a_b@x.io»'",
			"«jo [at] x [dot] org»", `"Hi,\n«jo@x.org»"`, "我的邮箱是«li@qq.com»谢谢", "?to=«jo%40x.org»&a=1",
		},
		phone: {
			"«(415) 555-2671»", "It's «415-555-2671».", "«415.555.2671» x12", "(«1-800-555-0199»)",
			"«415 555 2671» 24 hours", "«+14155552671»", "«+44 (0)20 7946 0958»", "«(+49) 30 901820»",
			"«+33 6 12 34 56 78»", "«0049 30 901820»", "«020 7946 0958»", "«07700 900123»", "«06.12.34.56.78»",
			"«030/9018200»", "«(11) 91234-5678»", "«98765 43210»", "«138-0013-8000»", "電話は«０９０－１２３４－５６７８»です",
			"«415\u00a0555\u00a02671»", "«415–555–2671»", "Call me at «4155552671», please",
			"my number is «555-2671»", `{"phone_number": "«4155552671»"}`, "About my order, call «415-555-2671»",
			"Tel. «612 34 56 78»", `Jo\n«415-555-2671»`, "tel:«+14155552671»",
			"For this order please use «415-555-2671»", "«07700900123»", "order 5512 «415-555-2671»",
			"Phone #«4155552671»", "It is «4155552671».", "**«415-555-2671»** or", "_«415-555-2671»_",
			"any time «415-555-2671»",
		},
		card: {
			"«4111 1111 1111 1111»", "«4111-1111-1111-1111» 12/27 123", "«5555555555554444».", "«3782 822463 10005»",
			"my card is «1234 5678 9012 3456»", `{"card_number":"«4242424242424242»"}`, "«4111 1111 1111 1111» 123",
			"Charge the order to «4111 1111 1111 1111»", "«4532 1234 5678 9012»", "«4111111111111111»,12/27",
		},
		"": {
			"order 4155552671", "Order number is 415-555-2671", "#4155552671", "order 112-1234567-1234567",
			"ORD-415-555-2671", "2024-05-15", "call on 2024-05-15 15:00", "call me on 05.06.2024", "01.02.2024 10:30",
			"05/06/2024 - 07/06/2024", "$1,234,567.89", "1 234 567 890", "3.14159265358979", "0.4111111111111111",
			"1234567+76543210", "12 + 34567890", "100 - 200 - 3000", "415-555-2671 = x", "1715785200",
			"192.168.100.200", "ISBN 978-0-306-40615-7", "tracking 9400 1000 0000 0000 0000 00",
			"credit_card_4421486", "card ending in 4417", "1234567890123456", "logo@2x.png", "react@18.2.0", "@jo",
			"10 20 30 40 50", "2019 2020 2021 2022", "ZIP 02134-1234", "+1234567.89", "the number is 12345678",
			"1990-2020", "order 4111111111111111", "x = 2147483647",
		},
	} {
		for _, text := range texts {
			before, rest, _ := strings.Cut(text, "«")
			secret, after, _ := strings.Cut(rest, "»")
			if got, want := mask.Text(before+secret+after), before+standIn+after; got != want {
				t.Errorf("%s: got %s", text, got)
			}
		}
	}
}

func TestMaskerKeepsThingsApart(t *testing.T) {
	var m mask.Masker
	for _, c := range [][2]string{
		{"a@x.org, b@x.org, A@X.org", address + ", user2@example.com, " + address},
		{"+44 20 7946 0958 or 020 7946 0958", phone + " or " + phone},
		{"415-555-2671/415-555-2672", "+1-201-555-0102/+1-201-555-0103"},
		{"My phone is 61234567", "My phone is +1-201-555-0104"},
		{"Got it: 61234567, b@x.org.", "Got it: +1-201-555-0104, user2@example.com."},
		{"Order 3125550000? Yes, 3125550000.", "Order 3125550000? Yes, 3125550000."},
		{`{"phone": 61234567}`, `{"phone": 12015550104}`},
	} {
		if got := m.Text(c[0]); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}
