// An order.
class Order extends Base {
    static final int LIMIT = 10
    def items = []

    Order(int size) {
        def local = "of ${size + 1} for $name"
    }

    private List<String> describe(String prefix,
                                  int depth) {
        return format('class Hidden {')
    }

    def "saves an order"() {
    }
}

interface Store {}
enum State { OPEN }
def onDone = { result -> println result }
