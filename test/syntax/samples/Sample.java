package shop;

/** An order. */
@Tables({"a", "b"})
public class Order<T> extends Base {
  public static final int LIMIT = 10;
  private int count, $total;
  private final Runnable task = new Runnable() { public void run() {} };

  Order(int size) { int local = '{'; }

  @Override
  public String toString() {
    return """
      a "text" block }
      """;
  }

  interface Listener { int PRIORITY = 1; void changed(Order record); }
  enum State { OPEN, CLOSED { void hidden() {} }; void next() {} }
  record Line(String item, @Range({1, 9}) int amount) { Line {} }
  @interface Audited { String by() default ""; }
}
