const hundred = Array.from({ length: 100 }, (_, at) => `p${at}`)

export const source = `
  def average(x y) (x + y) * 0.5;
  def same(x) x;
  def none() 42;
  def hundred(${hundred.join(' ')}) ${hundred.join(' + ')};
  def at(i, xs[]) xs[i];
  def put(i, value, xs[]) xs[i] = value;
  def kinds(a[f32], b[i32], c[u8]) a[0] + b[0] + c[0];
  def depth(n) if n < 1 then 0 else 1 + depth(n - 1);
  def ping(n) pong(n); def pong(n) ping(n);
  def spin(x) { while x >= 0 { x = x + 1 } x }
  def endless_sum(x) sum i in 0..inf { x } + sum i in 0..1e15 { x * i };
  def fib(n) if n < 2 then n else fib(n - 1) + fib(n - 2);
  def slow(x) { for i in 0..2000 { x = x * 0.5 + 1 } x }
  def slow_at(i, xs[]) slow(i) + xs[i];
  def fail_or_spin(i, xs[]) if i < 5000 then slow(i) + xs[if i == 4000 then -1 else 0] else spin(1);
  def shift(from[], to[]) for i in 0..len(from) { to[i] = from[i] }
`
