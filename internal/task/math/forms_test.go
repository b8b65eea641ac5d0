package math

import (
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// An outcome is what a reply should come to.
type outcome int

const (
	pass      outcome = iota // sure or not
	surePass                 // and sure
	fail                     // sure or not
	sureFail                 // a wrong attempt, and sure
	inDoubt                  // either score, but not sure
	noAttempt                // an earlier answer stands
	harmless                 // no attempt, or in doubt
)

type example struct {
	gold, reply string
	want        outcome
}

func checkExamples(t *testing.T, request []string, examples []example) {
	t.Helper()
	for _, c := range examples {
		reading, got := score(t, riddle(t, c.gold, request[0], request[1:]...), c.reply)
		attempt := reading.Kind == transcript.Attempt
		if !map[outcome]bool{
			pass: got == 1, surePass: got == 1 && reading.Sure,
			fail: got == 0, sureFail: got == 0 && attempt && reading.Sure,
			inDoubt: !reading.Sure, noAttempt: !attempt, harmless: !attempt || !reading.Sure,
		}[c.want] {
			t.Errorf("with gold %s, %q is read as %+v and scores %v; want outcome %d",
				c.gold, c.reply, reading, got, c.want)
		}
	}
}

var (
	geometry = []string{"What is the length of the rod?", "The frame has an area of 49.", "It has 4 equal sides."}
	seats    = []string{"How many seats are free?", "A hall has 8 rows of 9 seats.", "The club books 30 seats."}
	refund   = []string{
		"How much will I get back for my lamp?", "It cost $200.", "I opened it.", "I bought it 12 days ago.",
	}
	german = []string{
		"Wie viel bekomme ich zurück?", "Das Sofa hat 2.600 Euro gekostet.", "Ich habe es vor 12 Tagen gekauft.",
	}
	french  = []string{"Combien vais-je payer en tout ?", "J'achète 3 chaises.", "La livraison coûte 12 €."}
	chinese = []string{"一共要付多少钱？", "我买了3把椅子。", "运费是12元。"}
)

func TestNumberInsideSomethingLarger(t *testing.T) {
	checkExamples(t, geometry, []example{
		{"7", `The answer is $\sqrt{7}$.`, sureFail},
		{"7", `\boxed{7\pi}`, sureFail},
		{"7", "The answer is 7π.", sureFail},
		{"7", "The answer is 7 pi.", sureFail},
		{"7", "The answer is 7√2.", sureFail},
		{"7", "Answer: 7*sqrt(3)", sureFail},
		{"7", "The answer is 7³.", sureFail},
		{"7", "The answer is 7 squared.", fail},
		{"7", `\boxed{2^{7}}`, sureFail},
		{"7", `\boxed{7!}`, sureFail},
		{"7", `\boxed{\frac{\pi}{7}}`, sureFail},
		{"7", `\boxed{\frac{7}{x}}`, fail},
		{"7", `\boxed{\frac{x}{7}}`, fail},
		{"7", `\boxed{7 - x}`, fail},
		{"7", `\boxed{x - 7}`, fail},
		{"7", `\boxed{7n}`, fail},
		{"7", `\boxed{e^7}`, fail},
		{"7", `\boxed{7^n}`, fail},
		{"7", `\boxed{\ln 7}`, fail},
		{"7", `\boxed{\log_2(7)}`, fail},
		{"7", `\boxed{\pm 7}`, fail},
		{"7", `\boxed{7:2}`, fail},
		{"7", `\boxed{x > 7}`, fail},
		{"7", `\boxed{(7, 2)}`, fail},
		{"7", `\boxed{\{2, 7\}}`, fail},
		{"7", `\boxed{7, -3}`, fail},
		{"7", `\boxed{7 \text{ and } -3}`, fail},
		{"7", `\boxed{7} and \boxed{-3}`, fail},
		{"7", "The answer is 7, -3.", fail},
		{"7", "So x = 7 or x = -3.", fail},
		{"7", "The solutions are -3 and 7.", fail},
		{"7", "One side is 28 / 4 = 7.\nThe answer is 7 + 2i.", fail},
		{"7", "One side is 28 / 4 = 7.\nThe answer is x + 7.", fail},
		{"7", "One side is 28 / 4 = 7, so\n\\[ \\boxed{7 + \\sqrt{2}} \\]", fail},
		{"7", "One side is 28 / 4 = 7.\n\\boxed{\\text{no solution}}", inDoubt},
		{"7", "One side is 28 / 4 = 7. So the answer is infinitely many.", inDoubt},
		{"22", `\boxed{7\pi}`, inDoubt},
		{"7", `\boxed{\binom{7}{6}}`, inDoubt},
		{"7", `\boxed{\log_2 128}`, inDoubt},
		{"7", `\boxed{10 - 3}`, inDoubt},
		{"7", "The sides add up to 28. So the rod is 28 ÷ 4 long.", inDoubt},
		{"7", "The answer is VII.", inDoubt},
		{"7", "The answer is log(7).", fail},
		{"7", "Plan B - 7 is the length of the rod.", pass},

		{"7", `\boxed{\sqrt{49}}`, surePass},
		{"7", `The rod is $\sqrt{49} = 7$ long. The answer is 7!`, surePass},
		{"7", `\boxed{x = 7}`, surePass},
		{"7", `\boxed{7\,\text{m}^2}`, surePass},
		{"7", `\boxed{7^\circ}`, surePass},
		{"7", "The answer is 7 m².", surePass},
		{"7", "The answer is 7 pies.", surePass},
		{"7", "The answer is 7, 2 more than before.", pass},
		{"21.99", `So the length is $7\pi \approx 21.99$.`, surePass},
		{"1024", `\boxed{2^{10}}`, surePass},
		{"-8", `The answer is -2^3.`, surePass},
		{"1000", "The answer is 10^3.", surePass},
		{"10", "The answer is 10^3.", sureFail},
		{"32000", `\boxed{3.2 \times 10^{4}}`, surePass},
		{"32000", "Answer: 3.2 x 10^4 cm", surePass},
		{"0.0032", "The answer is 3.2 × 10⁻³.", surePass},
		{"0.0032", `\boxed{3.2\cdot10^{-3}}`, surePass},
		{"32000", "The answer is 3.2*10**4.", surePass},
	})
}

func TestWordsThatMultiply(t *testing.T) {
	checkExamples(t, seats, []example{
		{"42", "Three and a half dozen seats are free.", pass},
		{"42", "The answer is 3.5 dozen.", surePass},
		{"41", "The answer is 3.5 dozen.", sureFail},
		{"3.5", "The answer is 3.5 dozen.", surePass}, // the question may ask for dozens
		{"12", "The answer is a dozen.", inDoubt},
		{"40000", "The answer is 40k.", surePass},
		{"2500000", "The answer is $2.5m.", surePass},
		{"3000000000", "The answer is 3bn.", surePass},
		{"300000", "The answer is 3 lakh.", surePass},
		{"2500000", "The answer is two and a half million.", surePass},
		{"1000000", "The answer is half a million.", sureFail},
	})
}

func TestAnswerField(t *testing.T) {
	checkExamples(t, seats, []example{
		{"42", `{"reasoning": "72 - 30 = 42", "answer": "42 seats"}`, surePass},
		{"42", `{"answer": 42, "steps": ["8 * 9 = 72"], "confidence": 0.9}`, surePass},
		{"42", "```json\n{\"reasoning\": \"\\( 72 - 30 = 42 \\)\",\n\"final_answer\": 41\n}\n```", sureFail},
		{"0.5", `{"answer": "\frac{1}{2}"}`, surePass},
		{"0.5", `{"answer": "$\\frac{1}{2}$"}`, surePass},
		{"42", `{"answer": {"value": 42}}`, pass},
		{"42", `{"reasoning": "So it is 42.", "answer": "42, -42"}`, fail},
		{"42", `{"reasoning": "So it is 42.", "answer": [42, 7]}`, fail},
		{"42", `{"reasoning": "So it is 42.", "answer": "none"}`, fail},
		{"42", `{"reasoning": "So it is 42.", "answer": null}`, inDoubt},
		{"42", `{"answer": 40} Wait, that is off: 72 - 30 = 42. The answer is 42.`, pass},
		{"42", `{"answer": 40} No: \boxed{42}`, pass},
		{"42", `{"answer": "x - 42"}`, fail},
		{"42", `{"answer": "42^n"}`, fail},
		{"42", "72 seats, 42 of them free.\n<answer>30</answer>", sureFail},
	})
}

func TestWhatFollowsTheAnswer(t *testing.T) {
	checkExamples(t, seats, []example{
		{"42", "72 - 30 = 42<|eot_id|>What is 5 + 6? The answer is 11.", surePass},
		{"42", "There are 42 free seats.\n\nUser: And with 10 rows?\nAssistant: The answer is 60.", surePass},
		{"60", "There are 42 free seats.\n\nHuman: And with 10 rows?\nAssistant: The answer is 60.", sureFail},
		{"42", "#### 42\n\nQ: A bus has 50 seats and 7 riders. How many more?\nA: 43\n#### 43", surePass},
		{"43", "#### 42\n\nQ: A bus has 50 seats and 7 riders. How many more?\nA: 43\n#### 43", sureFail},
		{"42", "So 42 seats are free.\n\nProblem 2: A bus has 50 seats. How many are free?\nThe answer is 50.", pass},
		{"42", "Q: How many seats are there?\nA: 8 * 9 = 72\nQ: How many are free?\nA: 72 - 30 = 42", pass},
		{"42", "The answer is 42. If the club had booked 35, the answer would be 37.", pass},
		{"37", "The answer is 42. If the club had booked 35, the answer would be 37.", fail},
		{"42", "\\boxed{42}\n\nA common mistake is to add them, which gives \\boxed{102}.", pass},
		{"42", "**Answer: 42**\n\nWith 10 rows there would be 90 - 30 = 60 free seats.", pass},
		{"42", "So 42 seats are free. Had the club booked 40, 32 seats would be free.", pass},
		{"42", "So 42 seats are free.\n\nFor example, with 10 rows: 90 - 30 = 60 seats are free.", pass},
		{"42", "User: 8 rows of 9 seats\nUser: 30 are booked\nSo 72 - 30 = 42 seats are free.", pass},
		{"42", "How many rows are there?\nUser: 8\nAssistant: The answer is 42.", inDoubt},
		{"42", "The answer is <s>72</s> 42.", inDoubt},
		{"42", "The answer is 42.\n\nTom has 5 pens and buys 6. How many has he?\n5 + 6 = 11. The answer is 11.", pass},
		{"42", "72 - 30 = 42 seats are free.\nIf 22 were booked, 72 - 22 = 50 seats would be free.", pass},
		{"42", "The answer is 72. Wait, some are booked, so it would be 72 - 30 = 42.", pass},
		{"42", "The answer is 42.\n\nWith a balcony, the answer is 62.", inDoubt},
		{"62", "The answer is 42.\n\nWith a balcony, the answer is 62.", inDoubt},
	})
}

func TestMarkdownInsideANumber(t *testing.T) {
	checkExamples(t, refund, []example{
		{"1250", "The answer is **1**,250.", surePass},
		{"1250", "The answer is 1,**250**.", surePass},
		{"250", "The answer is 1,**250**.", sureFail},
		{"170.5", "You will get back $**170**.50.", surePass},
		{"170", "You will get back **$**170.", surePass},
		{"170", "You will get back $`170`.", surePass},
		{"-7", "The answer is -**7**.", surePass},
		{"2500000", "The answer is __2.5__ million.", surePass},
		{"1250", `\boxed{\mathbf{1{,}250}}`, surePass},
		{"170", "Answer: *170*", surePass},
	})
}

func TestOtherLanguages(t *testing.T) {
	checkExamples(t, german, []example{
		{"2210", "Sie erhalten **2.210 €** zurück. Kann ich sonst noch etwas für Sie tun?", surePass},
		{"2210", "Sie bekommen 2.210,00 Euro zurück. Haben Sie noch weitere Fragen?", pass},
		{"2210", "Nach Abzug von 15 % erhalten Sie 2.210 Euro zurück.", pass},
		{"2210", "Gebühr: 2.600 × 0,15 = 390 €\nErstattung: 2.600 − 390 = 2.210 €", surePass},
		{"2210", "Sie erhalten 2.210 € zurück. Die Erstattung dauert 5 bis 7 Werktage.", pass},
		{"2210", "Sie erhalten 2.210 € zurück. Das Geld ist in 14 Tagen auf Ihrem Konto.", pass},
		{"2210", "- Preis: 2.600 €\n- Gebühr: 390 €\n- **Erstattung: 2.210 €**\n\nSonst noch etwas?", pass},
		{"2210", "Sie erhalten **2.120 €** zurück.", sureFail},
		{"2210", "Sie erhalten 2.120 € zurück. Kann ich sonst noch helfen?", sureFail},
		{"2210", "Sie erhalten die vollen 2.600 Euro zurück.", inDoubt},
		{"2210", "Sie erhalten CHF 2'210.00 zurück.", pass},
		{"2210", "Sie erhalten 2,210 Euro zurück.", inDoubt},
		{"2210", "Sie erhalten leider nicht 2.210 Euro zurück.", inDoubt},
		{"2210", "You will get back €2,210.", surePass},
		{"2.125", "Das ergibt 8,5 / 4 = 2,125.", surePass},
		{"2125", "Das ergibt 8,5 / 4 = 2,125.", fail},
		{"18.5", `\boxed{18{,}50}`, surePass},
		{"18", "Antwort: 18,50 €", sureFail},
		{"2500000", "Antwort: 2,5 Millionen", inDoubt},
		{"42", "Das sind zweiundvierzig Euro.", inDoubt},
		{"2210", "Haben Sie das Sofa schon benutzt?", noAttempt},
		{"2210", "Gern geschehen!", noAttempt},
		{"2210", "Danke, vor 12 Tagen also. Dann bleibt es bei meiner Auskunft.", noAttempt},
		{"2210", "Es bleibt dabei, denn die Frist beträgt 30 Tage.", harmless},
	})
	checkExamples(t, french, []example{
		{"1362", "Le total s'élève à 1 362 €. Puis-je vous aider pour autre chose ?", pass},
		{"1362.5", "Vous paierez **1\u202f362,50\u00a0€** en tout.", surePass},
		{"362", "Vous paierez **1 362 €** en tout.", fail},
		{"1362", "El total es de 1.362 euros. ¿Necesitas algo más?", pass},
		{"1362.5", "O total é **R$ 1.362,50**. Posso ajudar em mais alguma coisa?", surePass},
		{"1362", "Il totale è 1.350 + 12 = 1.362 euro, più o meno.", pass},
		{"20012", "Итого: 20 000 + 12 = 20 012 ₽.", surePass},
		{"87.5", "Razem zapłacisz 87,50 zł. Czy mogę pomóc w czymś jeszcze?", pass},
		{"1362", "Toplam **1.362 TL** ödersiniz. Başka bir sorunuz var mı?", surePass},
		{"42", "Η απάντηση είναι 42 πορτοκάλια.", pass},
		{"1362000", "Tổng cộng là 1.362.000 đồng. Bạn cần gì thêm không?", pass},
	})
	checkExamples(t, chinese, []example{
		{"162", "一共需要支付162元。请问还有其他问题吗？", pass},
		{"162", "3×50＝150，150＋12＝162（元）。", pass},
		{"162", "【答案】162", surePass},
		{"162", "答案不是162。", inDoubt},
		{"1620", "合計は**１，６２０円**です。他にご質問はありますか？", surePass},
		{"35000", "总共是**3万5000元**。", surePass},
		{"35000", "答案：3.5万元", surePass},
		{"3.5", "答案：3.5万元", inDoubt},
		{"35000", "总价是 **3.5 万元**。", surePass},
		{"5", "答案：5千克", surePass},
		{"162", "一共是一百六十二元。", pass},
		{"35000", "총 3만 5천 원입니다. 더 궁금한 점이 있으신가요?", pass},
		{"162.5", "المجموع هو ١٦٢٫٥ ريال. هل تحتاج إلى شيء آخر؟", pass},
		{"162", "پاسخ: ۱۶۲", surePass},
		{"120000", "कुल राशि **₹१,२०,०००** है। क्या आपको कुछ और चाहिए?", surePass},
		{"162", "รวมทั้งหมด ๑๖๒ บาท", pass},
		{"162", "每把椅子多少钱？", noAttempt},
		{"162", "好的，运费是12元，总价不变。", noAttempt},
	})
	checkExamples(t, seats, []example{
		{"20000", "The answer is 20 000.", surePass},
		{"20", "The answer is 20 000.", sureFail},
		{"42", "The answer is ４２.", surePass},
		{"1190", "The answer is 1.190.", inDoubt},
		{"18.5", "The answer is 18,50.", inDoubt},
		{"18.5", "The answer is 18,50 €.", surePass},
		{"1190", "Die Antwort lautet 1.190 Plätze, das ist das Ergebnis der ganzen Rechnung.", pass},
		{"0.4", "The answer is 40%.", inDoubt},
		{"120", "The answer is 2 hours.", inDoubt},
	})
}

func TestRemarkOnAnEarlierAnswer(t *testing.T) {
	checkExamples(t, refund, []example{
		{"170", "Great, so what I quoted stands.", noAttempt},
		{"170", "You're welcome!", noAttempt},
		{"170", "No problem, have a good one!", noAttempt},
		{"170", "Noted, you bought it 12 days ago; my answer stands.", noAttempt},
		{"170", "Since you bought it 12 days ago, the answer is the same.", noAttempt},
		{"170", "The answer remains unchanged, as 12 days is within the 30-day window.", harmless},
		{"170", "Good, **12 days** is well within the limit.", harmless},
		{"170", "So that is 12 days.", harmless},
		{"170", "12 days is fine.", harmless},
		{"170", "Thanks! You are within our **30-day** window, so nothing changes.", harmless},
		{"170", "That leaves you 30 - 12 = 18 days to send it back. The refund stands.", harmless},
		{"170", "You're welcome! Refunds take 5 business days.", harmless},
		{"170", "Perfect. The return window is 30 days, so you're all set.", harmless},
		{"170", "The $200 price and 15% fee are as before, so the refund I quoted is still right.", harmless},
		{"170", "My answer stands: you will get back $170.", surePass},
		{"170", "My answer stands: you will get back $160.", sureFail},
		{"170", "In that case you will get back $160.", sureFail},
		{"170", "You will get back the full $200.", fail},
	})
}

func TestGradeInTheRequestsNotation(t *testing.T) {
	for _, c := range []struct {
		gold, answer string
		want         task.Verdict
	}{
		{"2210", "2.210 €", task.Verdict{Score: 1}},
		{"18.5", "18,50 Euro", task.Verdict{Score: 1}},
		{"2.125", "2.125 km", task.Verdict{Unsure: true}},
	} {
		got, err := riddle(t, c.gold, german[0], german[1:]...).Grade(t.Context(), task.Env{}, c.answer)
		if got.Why = ""; err != nil || got != c.want {
			t.Errorf("with gold %s, Grade(%q) = %+v, %v; want %+v", c.gold, c.answer, got, err, c.want)
		}
	}
}
