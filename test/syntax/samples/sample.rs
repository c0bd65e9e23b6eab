//! Shapes. /* not a block
mod other;
pub const LIMIT: usize = 10;
static NAME: &'static str = r#"a "{" b"#;
/* outer /* nested */ still */
pub struct Stack<'a, T> {
    items: &'a [T],
}
pub enum Shape { Point, Circle { radius: f64 }, Line(u8) }
pub trait Area {
    type Unit;
    fn area(&self) -> f64;
}
impl<'a, T> Area for Stack<'a, T> {
    type Unit = u8;
    fn area(&self) -> f64 {
        let local = '{';
    }
}
impl Area for [Shape; 3] {
    fn area(&self) -> f64 { 'é' }
}
macro_rules! square { ($x:expr) => { $x * $x }; }
mod tests {
    fn größe(pair: [u8; 2]) -> impl Area { struct Local; }
}
cfg_unix! {
    pub fn wrapped() {}
}
