namespace Shop.Orders;

/// <summary>An order.</summary>
[Table("orders")]
public class Order<T> : IOrder where T : class
{
    public const int Limit = 10;
    private int count, total;
    public event Action Changed;
    public string Name { get; set; } = @"C:\";
    public Order(int size) { var local = 'é'; }
    public string Describe() => $"{Name} has {Count("}")} {{items}}";
#if FAST
    public void Save() { }
#else
    public void Save(bool slowly) { }
#endif
}

public interface IOrder { void Save(); }
public record Line(string Item, int Amount);
public struct Money { }
public enum State { Open, Closed = 2 }
public delegate void Handler(int code);
