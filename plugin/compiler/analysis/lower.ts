import type { Report } from '../diagnostics/diagnostic.ts'
import type { Span } from '../diagnostics/source.ts'
import type { ConstantDefinition, Definition, Expression, ExpressionOf, Extern, Link, Name } from '../syntax/tree.ts'
import { Builder } from './builder.ts'
import { applyOperator } from './builtins.ts'
import { lowerFor, lowerRange, lowerWhile } from './lower-loops.ts'
import type { Callee, Names } from './names.ts'
import { fresh, ignored, isArray, literal, stepsIn, truth } from './ssa.ts'
import type { Block, Constant, External, Routine, Site, Type, Value } from './ssa.ts'
import { Variables } from './variables.ts'
import type { Variable } from './variables.ts'

/** What becomes of an expression's value. In `tail` position it is the function's. */
export type Position = 'used' | 'dropped' | 'tail'

/** The rest of the program, as one function sees it. */
export interface Surroundings {
  names: Names
  report: Report
  routineOf(definition: Definition): Routine
  constantOf(definition: ConstantDefinition): Constant
  externalOf(extern: Extern, provided: boolean): External
  addSite(site: Site): void
}

/** Checks one function's body and turns it into steps. Its calls to itself in tail position become a loop. */
export class Lowering {
  readonly builder: Builder
  readonly variables = new Variables()
  inclusiveLoops = 0
  readonly #routine: Routine
  readonly #around: Surroundings
  /** Whether to run the body again, then the arguments to run it with. */
  #restart: Variable[] = []
  #restarts = false

  constructor(routine: Routine, around: Surroundings) {
    this.builder = new Builder(routine.span)
    this.#routine = routine
    this.#around = around
  }

  body(expression: Expression): Block {
    const { builder, variables } = this
    const params = this.#routine.parameters.map(({ name, kind }) => {
      return variables.declare(name.text, 'parameter', { type: kind }).value
    })
    this.#restart = [truth(false), ...params.map(({ type }) => ignored(type))].map((value) => variables.hidden(value))
    const once = builder.block(params, () => [this.lower(expression, 'tail')])
    if (!this.#restarts) return once
    const [again, ...next] = this.#restart.map(({ value }) => value)
    const head = { params: [fresh({ type: 'pass' }), ...params], steps: once.steps, yields: [again, ...once.yields] }
    const outer = params.map(fresh)
    const blocks = [head, builder.block([], () => next)]
    return builder.block(outer, () =>
      builder.step({ kind: 'loop', restarts: this.#routine }, outer, [{ type: 'number' }], blocks),
    )
  }

  lower(node: Expression, position: Position = 'used'): Value {
    const { builder } = this
    const outer = builder.at
    builder.at = node.span
    const value = this.#form(node, position)
    builder.at = outer
    return value
  }

  condition(node: Expression): Value {
    return this.builder.test(this.lower(node))
  }

  #form(node: Expression, position: Position): Value {
    switch (node.kind) {
      case 'invalid':
        return literal(0)
      case 'number':
        return literal(node.value)
      case 'variable':
        return this.#read(node.name)
      case 'element':
        return this.builder.value({ kind: 'load', site: this.#site(node) }, this.#element(node))
      case 'call':
        return this.#call(node, position)
      case 'unary': {
        const { operator } = node
        const operand = this.lower(node.operand)
        if (operator === '-') return this.builder.op('neg', operand)
        if (operator === '!') return this.builder.op('number', this.builder.op('not', this.builder.test(operand)))
        return this.#invoke(operator, [operand], position)
      }
      case 'chain':
        return this.#chain(node, position)
      case 'assign':
        return this.#assign(node)
      case 'if': {
        const { whenTrue, whenFalse } = node
        if (!whenFalse && position !== 'dropped') this.#around.report.error(node.span, 'missing_else')
        const value = (branch?: Expression): Value => {
          const result = branch && this.lower(branch, whenFalse ? position : 'dropped')
          return result && position !== 'dropped' ? result : ignored('number')
        }
        return this.#branch(
          this.condition(node.condition),
          () => value(whenTrue),
          () => value(whenFalse),
        )
      }
      case 'for':
        return lowerFor(this, node)
      case 'while':
        return lowerWhile(this, node)
      case 'range':
        return lowerRange(this, node)
      case 'var': {
        const { body } = node
        if (!body) return this.#bind(node)
        return this.variables.scoped(() => (this.#bind(node), this.lower(body, position)))
      }
      case 'block':
        return this.variables.scoped(() => this.#block(node.items, position))
    }
  }

  #bind({ bindings }: ExpressionOf<'var'>): Value {
    for (const { name, value } of bindings) {
      this.variables.declare(name.text, 'var', value ? this.lower(value) : literal(0))
    }
    return literal(0)
  }

  #block(items: Expression[], position: Position): Value {
    let value = literal(0)
    for (const [index, item] of items.entries()) {
      if (index === items.length - 1) value = this.lower(item, position)
      else if (item.kind === 'var') this.lower(item, 'dropped')
      else this.#forEffect(item)
    }
    return value
  }

  #forEffect(item: Expression): void {
    const { builder, variables } = this
    let block: Block = { params: [], steps: [], yields: [] }
    const changed = variables.tentatively(() => (block = builder.block([], () => [this.lower(item, 'dropped')])))
    builder.splice(block)
    variables.assignAll([...changed.keys()], [...changed.values()])
    if (changed.size === 0 && stepsIn(block).every(({ kind }) => kind === 'op' || kind === 'if')) {
      this.#around.report.warn(item.span, 'unused_value')
    }
  }

  /** Joins the two sides' values, and the variables that either assigned. */
  #branch(condition: Value, ...sides: [() => Value, () => Value]): Value {
    const { builder, variables } = this
    const blocks: Block[] = []
    const changes = sides.map((side) => variables.tentatively(() => blocks.push(builder.block([], () => [side()]))))
    const assigned = [...new Set([...changes[0].keys(), ...changes[1].keys()])]
    blocks.forEach((block, side) => {
      for (const variable of assigned) block.yields.push(changes[side].get(variable) ?? variable.value)
    })
    const [value, ...values] = builder.branch(condition, blocks[0], blocks[1])
    variables.assignAll(assigned, values)
    return value
  }

  #chain({ first, links }: ExpressionOf<'chain'>, position: Position): Value {
    const positionBefore = (link?: Link): Position => (!link ? position : link.operator === ':' ? 'dropped' : 'used')
    let value = this.lower(first, positionBefore(links[0]))
    links.forEach((link, index) => {
      const { operator, operand } = link
      if (typeof operator === 'object' && operator.name.text === 'binary=' && index === 0)
        this.#refuseClash(first, link)
      this.builder.at = link.span
      if (operator === ':') value = this.lower(operand, positionBefore(links[index + 1]))
      else if (operator === '&&' || operator === '||') value = this.#logic(operator, value, operand)
      else if (typeof operator === 'string') value = applyOperator(this.builder, operator, [value, this.lower(operand)])
      else value = this.#invoke(operator, [value, this.lower(operand)], 'used')
    })
    return value
  }

  #logic(operator: '&&' | '||', left: Value, operand: Expression): Value {
    const right = (): Value => this.condition(operand)
    const decided = (): Value => truth(operator === '||')
    const sides: [() => Value, () => Value] = operator === '&&' ? [right, decided] : [decided, right]
    return this.builder.op('number', this.#branch(this.builder.test(left), ...sides))
  }

  #refuseClash(left: Expression, { span }: Link): void {
    const isVar = left.kind === 'variable' && this.variables.find(left.name.text)?.role === 'var'
    if (isVar || left.kind === 'element') this.#around.report.error(span, 'assignment_clash')
  }

  #read(name: Name): Value {
    const { names, report } = this.#around
    const value = this.variables.find(name.text)?.value
    if (value && !isArray(value.type)) return value
    const found = value ? undefined : names.constant(name, this.#routine.span)
    if (typeof found === 'number') return literal(found)
    if (found) {
      const constant = this.#around.constantOf(found)
      return this.builder.value({ kind: 'constant', constant }, [])
    }
    if (value) report.error(name.span, 'array_as_number', name.text)
    else this.#unknownVariable(name)
    return literal(0)
  }

  #unknownVariable({ text, span }: Name): void {
    const { names, report } = this.#around
    report.error(span, 'unknown_variable', text, [...this.variables.names(), ...names.constantNames()])
  }

  #assign({ target, value: source }: ExpressionOf<'assign'>): Value {
    const { names, report } = this.#around
    if (target.kind === 'element') {
      const args = [...this.#element(target), this.lower(source)]
      this.builder.step({ kind: 'store', site: this.#site(target) }, args, [])
      return args[2]
    }
    const value = this.lower(source)
    if (target.kind !== 'variable') {
      report.error(target.span, 'invalid_assignment')
      return value
    }
    const { name } = target
    const variable = this.variables.find(name.text)
    const readOnly = (what: string): void => report.error(name.span, 'read_only', name.text, what)
    if (variable?.role === 'range counter') readOnly("a range's counter")
    else if (variable && isArray(variable.value.type)) readOnly('an array')
    else if (variable) this.variables.assign(variable, value)
    else if (names.constant(name, this.#routine.span) === undefined) this.#unknownVariable(name)
    else readOnly('a constant')
    return value
  }

  #element({ name, index }: ExpressionOf<'element'>): Value[] {
    return [this.#array(name, name.span), this.lower(index)]
  }

  #site({ name, span }: ExpressionOf<'element'>): Site {
    const site = { array: name.text, span, inclusiveLoop: this.inclusiveLoops > 0 }
    this.#around.addSite(site)
    return site
  }

  #array(name: Name | undefined, span: Span, kind?: Type): Value {
    const value = name && this.variables.find(name.text)?.value
    if (value && isArray(value.type) && value.type === (kind ?? value.type)) return value
    if (name && !value && this.#around.names.constant(name, span) === undefined) this.#unknownVariable(name)
    else this.#around.report.error(span, 'expected_array', kind)
    return { type: kind ?? 'f64' }
  }

  #call({ name, args: nodes, span }: ExpressionOf<'call'>, position: Position): Value {
    const { names, report } = this.#around
    const callee = names.callee(name)
    if (!callee) report.error(name.span, 'unknown_function', name.text, names.functionNames())
    const kinds = callee && parameterKinds(callee)
    if (!kinds) return literal(0)
    if (kinds.length !== nodes.length) {
      report.error(span, 'wrong_argument_count', name.text, kinds.length, nodes.length)
      return literal(0)
    }
    const args = nodes.map((node, index) => {
      const kind = kinds[index]
      if (kind === 'number') return this.lower(node)
      return this.#array(
        node.kind === 'variable' ? node.name : undefined,
        node.span,
        kind === 'array' ? undefined : kind,
      )
    })
    if (callee.kind === 'builtin') return callee.builtin.apply(this.builder, args)
    if (callee.kind === 'defined') return this.#invoke(callee.definition, args, position)
    const external = this.#around.externalOf(callee.extern, callee.provided)
    return this.builder.value({ kind: 'external', external }, args)
  }

  #invoke(definition: Definition, args: Value[], position: Position): Value {
    const callee = this.#around.routineOf(definition)
    if (callee !== this.#routine || position !== 'tail') return this.builder.value({ kind: 'call', callee }, args)
    this.#restarts = true
    this.variables.assignAll(this.#restart, [truth(true), ...args])
    return ignored('number')
  }
}

function parameterKinds(callee: Callee): (Type | 'array')[] | undefined {
  if (callee.kind === 'builtin') return callee.builtin.parameters
  return (callee.kind === 'defined' ? callee.definition : callee.extern).parameters?.map(({ kind }) => kind)
}
