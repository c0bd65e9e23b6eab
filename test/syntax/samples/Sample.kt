package shop

const val LIMIT = 10
typealias Names = List<String>

/* outer /* nested */ still */
@OptIn(Experimental::class)
actual class Order(val id: Int, size: Int, val done: () -> Unit = {}) : Base() {
  private var count = 0
  fun describe(): String {
    val local = '"'
    return "$id has ${items.map { "<$it>" }} items"
  }
  companion object {
    fun empty() = Order(0)
  }
}

data class Line(val item: String)
fun String.shout() { println("""raw \ $this""") }
interface Listener {
  fun changed()
}
enum class State { OPEN, CLOSED }
object Registry {
  fun `finds an order`() {}
}
