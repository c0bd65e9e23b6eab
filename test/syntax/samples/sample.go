package shapes

// Limit is the most.
const Limit, other = 10, '{'

const (
	Red Colour = iota
	_
	Green
)

var cases = []struct{ in string }{{`raw "{`}}

type (
	Colour int
	Alias  = Colour
)

type Stack[T any] struct {
	items, spare []T `json:"items"`
	sync.Mutex
}

type Shape interface {
	Area() float64
}

func (s *Stack[T]) Push(item T) {
	var local int
}

func größe(x interface{}) (n int) { return len("é") }

func inAssembly(x int)
