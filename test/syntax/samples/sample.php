<h1>Orders</h1>
<?php
namespace Shop;

define('LIMIT', 10);
const VERSION = "1";

# An order.
final class Order implements Savable
{
    public const OPEN = 1;
    private int $count = 0, $total;

    public function __construct(private string $name, $size) {}

    public function describe(): string
    {
        $local = 1;
        return "has {$this->count} of $local";
    }
}

interface Savable { public function save(); }
trait Logs { function log() {} }
enum State { case Open; }
function größe() {}
