package markup

import "strings"

// pairs reads a table of TeX's names, each followed by what it stands for.
func pairs(text string) map[string]string {
	table, words := map[string]string{}, strings.Fields(text)
	for i := 0; i < len(words); i += 2 {
		table[words[i]] = words[i+1]
	}
	return table
}

var (
	letters = pairs(`\alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ \iota ι \kappa κ
		\lambda λ \mu μ \nu ν \xi ξ \pi π \rho ρ \sigma σ \tau τ \upsilon υ \phi ϕ \varphi φ \chi χ \psi ψ \omega ω
		\Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Phi Φ \Psi Ψ \Omega Ω
		\infty ∞ \partial ∂ \nabla ∇ \ell ℓ \hbar ℏ \emptyset ∅ \% % \$ $ \# # \& & \_ _`)
	operators = pairs(`- − * ∗ ' ′ \cdot ⋅ \times × \div ÷ \pm ± \mp ∓ \circ ∘ \oplus ⊕ \bmod mod
		\le ≤ \leq ≤ \ge ≥ \geq ≥ \lt < \gt > \ne ≠ \neq ≠ \ll ≪ \gg ≫ \approx ≈ \equiv ≡ \sim ∼ \propto ∝ \perp ⊥ \mid ∣
		\in ∈ \notin ∉ \subset ⊂ \subseteq ⊆ \cup ∪ \cap ∩ \forall ∀ \exists ∃ \neg ¬ \land ∧ \lor ∨
		\to → \rightarrow → \gets ← \leftarrow ← \Rightarrow ⇒ \implies ⟹ \iff ⟺ \mapsto ↦
		\sum ∑ \prod ∏ \int ∫ \oint ∮ \dots … \ldots … \cdots ⋯ \vdots ⋮
		\{ { \} } \| ‖ \langle ⟨ \rangle ⟩ \lfloor ⌊ \rfloor ⌋ \lceil ⌈ \rceil ⌉`)
	accents = pairs(`\vec → \hat ^ \bar ¯ \overline ‾ \dot ˙ \ddot ¨ \tilde ~`)
	spaces  = map[string]string{`\,`: "0.17", `\:`: "0.22", `\;`: "0.28", `\ `: "0.33", `\!`: "0", `\quad`: "1", `\qquad`: "2"}

	functions   = strings.Fields(`\sin \cos \tan \arcsin \arccos \arctan \sinh \cosh \tanh \exp \log \ln \det \gcd \min \max \lim`)
	takesLimits = strings.Fields(`\sum \prod \min \max \lim`)
)

// environments have brackets, and a class of the page's style sheet for odd and for even columns.
var environments = map[string]struct {
	left, right string
	align       [2]string
}{
	"matrix":  {},
	"pmatrix": {left: "(", right: ")"},
	"bmatrix": {left: "[", right: "]"},
	"vmatrix": {left: "|", right: "|"},
	"cases":   {left: "{", align: [2]string{"left", "left"}},
	"aligned": {align: [2]string{"right", "left"}},
}
