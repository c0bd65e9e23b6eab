package shop

// An order.
case class Order(id: Int, total: Long) {
  val (low, high) = bounds
  def describe: String = {
    val local = 1
    s"order $id of ${local + 1}"
  }
  def ::(other: Order) = this
}

class Plain(size: Int, val name: String)

trait Store {
  type Key
  def load(key: Key): Order
}

object Orders:
  var count = 0
  def größe(x: Int) =
    val local = "x"
    x

enum State:
  case Open, Closed
