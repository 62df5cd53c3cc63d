// Random programs that always end. Each piece has its text, and a function that evaluates it.
import { checkIndex, functions, isTrue, operators, store, sumOf } from './reference.mjs'

export const awkward = [0, -0, 1, -1, 2, 3, 0.5, -2.5, 7, 17, 1e-310, 1e300, 2 ** 53, NaN, Infinity, -Infinity]

const number = (x) => ({
  text: Object.is(x, -0) ? '(-0)' : `(${x})`.replace('NaN', 'nan').replace('Infinity', 'inf'),
  run: () => x,
})
const variable = (name) => ({ text: name, run: (env) => env[name] })
const binary = (symbol, a, b) => ({
  text: `(${a.text} ${symbol} ${b.text})`,
  run: (env) => operators[symbol](a.run(env), b.run(env)),
})
const apply = (name, f, args) => ({
  text: `${name}(${args.map(({ text }) => text).join(', ')})`,
  run: (env) => f(...args.map(({ run }) => run(env))),
})
const builtin = (name, ...args) => apply(name, functions[name], args)
const choice = (test, a, b) => ({
  text: `(if ${test.text} then ${a.text} else ${b.text})`,
  run: (env) => (isTrue(test.run(env)) ? a : b).run(env),
})
/** From 0 up to `most`, whatever the value is. */
const bounded = (value, most) => builtin('fmin', builtin('abs', value), number(most))

const prelude = `def binary | 5 (a b) if a then 1 else if b then 1 else 0;
def unary ~ (x) if x < 0 then 0 - x else x * 0.5;
const third = 1 / 3;
const root = sqrt(2);\n`

class Generator {
  names = 0
  defined = []

  constructor(random) {
    this.random = random
  }

  /** `scope` has the variables to read and to assign, the arrays, the range counters, and how much work is left. */
  expression(scope, depth) {
    const { pick, chance, below } = this.random
    const sub = (inner = scope) => this.expression(inner, depth - 1)
    if (depth <= 0 || chance(0.08)) {
      if (chance(0.04))
        return pick([
          { text: 'third', run: () => 1 / 3 },
          { text: 'root', run: () => Math.SQRT2 },
        ])
      return chance(0.7) ? variable(pick(scope.readable)) : number(chance(0.7) ? below(9) - 2 : pick(awkward))
    }
    const forms = [
      ...Array(5).fill(() => binary(pick(['+', '-', '*', '+', '/']), sub(), sub())),
      () => binary(pick(Object.keys(operators)), sub(), sub()),
      () => binary('%', sub(), number(pick([2, 3, 8, 0.75]))),
      ...Array(2).fill(() => choice(chance(0.7) ? binary(pick(['<', '>', '>=']), sub(), sub()) : sub(), sub(), sub())),
      () => this.operator(sub(), sub()),
      () => {
        const name = pick(Object.keys(functions))
        return builtin(name, ...Array.from({ length: functions[name].length }, () => sub()))
      },
      ...Array(2).fill(() => this.assignment(scope, sub())),
      () => this.binding(scope, sub),
      () => this.call(scope, sub),
    ]
    if (scope.work >= 6) forms.push(...Array(3).fill(() => this.loop(scope, sub)))
    if (scope.arrays.length > 0) forms.push(...Array(4).fill(() => this.element(scope, sub)))
    return pick(forms)()
  }

  operator(a, b) {
    const test = (piece, env) => isTrue(piece.run(env))
    return this.random.pick([
      { text: `(${a.text} && ${b.text})`, run: (env) => Number(test(a, env) && test(b, env)) },
      { text: `(${a.text} || ${b.text})`, run: (env) => Number(test(a, env) || test(b, env)) },
      { text: `(${a.text} | ${b.text})`, run: (env) => test(a, env) | test(b, env) },
      { text: `(!${a.text})`, run: (env) => Number(!test(a, env)) },
      { text: `(-${a.text})`, run: (env) => -a.run(env) },
      { ...apply('~', (x) => (x >= 0 ? x * 0.5 : 0 - x), [a]) },
    ])
  }

  assignment(scope, value) {
    if (scope.writable.length === 0) return value
    const name = this.random.pick(scope.writable)
    return { text: `(${name} = ${value.text})`, run: (env) => (env[name] = value.run(env)) }
  }

  binding(scope, sub) {
    const name = `v${this.names++}`
    const inner = { ...scope, readable: [...scope.readable, name], writable: [...scope.writable, name] }
    const [first, test, effect, last] = [sub(), sub(inner), this.assignment(inner, sub(inner)), sub(inner)]
    if (this.random.chance(0.4)) {
      return {
        text: `(var ${name} = ${first.text} in ${last.text})`,
        run: (env) => ((env[name] = first.run(env)), last.run(env)),
      }
    }
    return {
      text: `({ var ${name} = ${first.text}; if ${test.text} then { ${effect.text} } ${last.text} })`,
      run(env) {
        env[name] = first.run(env)
        if (isTrue(test.run(env))) effect.run(env)
        return last.run(env)
      },
    }
  }

  loop(scope, sub) {
    const { pick, chance } = this.random
    const name = `i${this.names++}`
    const kind = pick(['for', 'while', 'range', 'sum', 'sum'])
    const isRange = kind === 'range' || kind === 'sum'
    const most = scope.work >= 40 && isRange && chance(0.7) ? 37 : 5
    const limit = chance(0.4) ? number(pick([most, most - 1, most - 5])) : bounded(sub(), most)
    const inner = {
      ...scope,
      work: scope.work / (most + 1),
      readable: [...scope.readable, name, name],
      writable: kind === 'sum' && chance(0.7) ? [] : scope.writable,
      counters: isRange ? [...scope.counters, name] : scope.counters,
    }
    const body = kind === 'sum' ? sub(inner) : this.assignment(inner, sub(inner))
    const after = kind === 'sum' ? number(0) : variable(pick(scope.readable))
    const start = pick([0, 0, 0, 1, -0, -2, 0.5])
    const loops = {
      for: [
        `for ${name} = 0, ${name} < ${limit.text} in ${body.text}`,
        (env) => {
          for (env[name] = 0; body.run(env), env[name] < limit.run(env);) env[name]++
          return 0
        },
      ],
      while: [
        `{ var ${name}; while ${name} < ${limit.text} { ${body.text}; ${name} = ${name} + 1 } }`,
        (env) => {
          for (env[name] = 0; env[name] < limit.run(env); env[name]++) body.run(env)
          return 0
        },
      ],
    }
    const [text, run] = loops[kind] ?? [
      `${kind === 'sum' ? 'sum' : 'for'} ${name} in ${number(start).text}..${limit.text} { ${body.text} }`,
      (env) => {
        const [end, terms] = [limit.run(env), []]
        for (let at = start; at < end; at++) terms.push(((env[name] = at), body.run(env)))
        return kind === 'sum' ? sumOf(terms) : 0
      },
    ]
    return binary('+', { text: `(${text})`, run }, after)
  }

  element(scope, sub) {
    const { pick, chance, below } = this.random
    const array = pick(scope.arrays)
    let index = chance(0.04) ? sub() : builtin('floor', bounded(sub(), 60))
    if (scope.counters.length > 0 && chance(0.8)) {
      const stepped = binary('*', variable(pick(scope.counters)), number(pick([1, 1, 1, 2, -1])))
      index = binary(
        '+',
        stepped,
        chance(0.2) ? variable(pick(scope.readable)) : number(pick([2, 3, 38, 40]) + below(2)),
      )
    }
    const text = `${array}[${index.text}]`
    if (!scope.stores || chance(0.5)) return { text, run: (env) => env[array][checkIndex(env[array], index.run(env))] }
    const value = sub()
    return {
      text: `(${text} = ${value.text})`,
      run(env) {
        const [at, result] = [index.run(env), value.run(env)]
        store(env[array], checkIndex(env[array], at), result)
        return result
      },
    }
  }

  call(scope, sub) {
    const callable = this.defined.filter(
      ({ work, arrays, stores }) =>
        work <= scope.work && arrays.length <= scope.arrays.length && (scope.stores || !stores),
    )
    if (callable.length === 0) return sub()
    const { name, run, arrays } = this.random.pick(callable.slice(-8))
    return apply(name, run, [sub(), sub(), ...arrays.map(variable)])
  }

  /** A function of two numbers, and perhaps of four arrays. */
  definition() {
    const { pick, chance } = this.random
    const name = `f${this.defined.length}`
    const arrays = chance(0.35) ? ['doubles', 'floats', 'ints', 'bytes'] : []
    const work = pick([1, 8, 50, 300])
    const stores = arrays.length > 0 && chance(0.4)
    const scope = { readable: ['x', 'y'], writable: ['x', 'y'], counters: [], arrays, stores, work }
    const parameters = ['x', 'y', ...arrays]
    const head = (own, ...more) =>
      `def ${own}(${[...more, 'x y', ...(arrays.length > 0 ? ['doubles[] floats[f32] ints[i32] bytes[u8]'] : [])].join(' ')})`
    const runner =
      (names, piece) =>
      (...args) =>
        piece.run(Object.fromEntries(names.map((each, at) => [each, args[at]])))
    let [helper, body] = ['', undefined]
    if (work >= 50 && chance(0.4)) {
      const inner = { ...scope, readable: ['x', 'y', 'n'], work: work / 32 }
      const part = () => this.expression(inner, 2)
      const recur = (...args) => apply(`${name}r`, (...values) => self(...values), [...args, ...arrays.map(variable)])
      const again = () => recur(binary('-', variable('n'), number(1)), part(), part())
      const step = pick([
        again,
        () => choice(part(), again(), pick([part, again])()),
        () => binary('+', again(), pick([part, again])()),
      ])()
      const whole = choice(binary('<', variable('n'), number(1)), part(), step)
      const self = runner(['n', ...parameters], whole)
      helper = `${head(`${name}r`, 'n')} ${whole.text};\n`
      body = recur(bounded(variable('x'), 4), variable('x'), variable('y'))
    }
    body ??= this.expression(scope, 2 + this.random.below(3))
    const defined = {
      name,
      arrays,
      stores,
      work,
      run: runner(parameters, body),
      text: `${helper}${head(name)} ${body.text};\n`,
    }
    this.defined.push(defined)
    return defined
  }
}

/** A module of `count` programs, which may call those before them. */
export function randomModule(random, count) {
  const generator = new Generator(random)
  const programs = Array.from({ length: count }, () => generator.definition())
  return { programs, source: prelude + programs.map(({ text }) => text).join('') }
}
