import Foundation

let limit = 10
typealias Names = [String]

/* outer /* nested */ still */
public final class Order: Base {
    private var count = 0, total = 0
    var label: String { "order \(describe("}")) of many" }
    init(id: Int) { let local = #"raw "{""# }
    class func empty() -> Order { let local = 1 }
}

protocol Store {
    associatedtype Key
    var size: Int { get }
    func load(key: Key) -> Order
}

enum State { case open, closed(Int) }

extension Shop.Order: Store {
#if os(Linux)
    func load(key: Int) -> Order { self }
#endif
}

struct Point {}
func größe() {}
