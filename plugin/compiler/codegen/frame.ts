import llvm from 'llvm-bindings'
import type { Routine } from '../analysis/ssa.ts'
import type { Span } from '../diagnostics/source.ts'
import type { ElementKind } from '../syntax/tree.ts'
import { pointerBits } from './prelude-host.ts'
import type { UnitWriter } from './unit.ts'

/** The shim's code for a call that ran out of stack or was interrupted; an index error gives its site's number. */
const halted = -1

/** One LLVM function being written: its blocks, stack slots and ways to fail. */
export class Frame {
  readonly unit: UnitWriter
  readonly target: llvm.Function
  readonly builder: llvm.IRBuilder
  readonly double: llvm.Type
  readonly integer: llvm.Type
  readonly size: llvm.Type
  /** Absent in an object, and where nothing can fail. */
  context: llvm.Value | undefined
  /** Inserts ahead of all control flow. */
  readonly #entry: llvm.IRBuilder
  readonly #start: llvm.BasicBlock
  readonly #locate: ((at: Span) => llvm.DILocation) | undefined
  readonly #slots = new Map<string, llvm.Value>()

  constructor(unit: UnitWriter, target: llvm.Function, { name, span }: Pick<Routine, 'name' | 'span'>) {
    this.unit = unit
    this.target = target
    this.#entry = new llvm.IRBuilder(this.block('entry'))
    this.#start = this.block('start')
    this.builder = new llvm.IRBuilder(this.#start)
    this.double = this.builder.getDoubleTy()
    this.integer = this.builder.getInt64Ty()
    this.size = this.builder.getIntNTy(pointerBits(unit.machine))
    this.#locate = unit.lines?.describe(target, name, span)
    this.at(span)
  }

  /** Starts a function that the prelude declared with a stand-in body. */
  static define(unit: UnitWriter, symbol: string, origin: Pick<Routine, 'name' | 'span'>): Frame {
    const target = unit.function(symbol)
    target.getEntryBlock().eraseFromParent()
    return new Frame(unit, target, origin)
  }

  finish(result?: llvm.Value): void {
    if (result) this.builder.CreateRet(result)
    else this.builder.CreateRetVoid()
    this.#entry.CreateBr(this.#start)
  }

  at(span: Span): void {
    if (this.#locate) this.builder.SetCurrentDebugLocation(this.#locate(span))
  }

  block(name: string): llvm.BasicBlock {
    return llvm.BasicBlock.Create(this.unit.context, name, this.target)
  }

  get current(): llvm.BasicBlock {
    return this.builder.GetInsertBlock() as llvm.BasicBlock
  }

  call(symbol: string, ...args: llvm.Value[]): llvm.Value {
    return this.builder.CreateCall(this.unit.function(symbol), args)
  }

  int(value: number, type: llvm.Type = this.integer): llvm.Value {
    return llvm.ConstantInt.get(type, value, true)
  }

  element(kind: ElementKind): llvm.Type {
    if (kind === 'f64') return this.double
    return kind === 'f32' ? this.builder.getFloatTy() : this.builder.getIntNTy(kind === 'i32' ? 32 : 8)
  }

  /** An array is one value inside a function, and two arguments in a call. */
  array(data: llvm.Value, length: llvm.Value): llvm.Value {
    const empty = llvm.UndefValue.get(llvm.StructType.get(this.unit.context, [data.getType(), this.size]))
    return this.builder.CreateInsertValue(this.builder.CreateInsertValue(empty, data, [0]), length, [1])
  }

  arrayParts(array: llvm.Value): [data: llvm.Value, length: llvm.Value] {
    return [this.builder.CreateExtractValue(array, [0]), this.builder.CreateExtractValue(array, [1])]
  }

  /** Room for `count` doubles. Uses with the same key share it. */
  slot(count: number, key = String(this.#slots.size)): llvm.Value {
    const slot = this.#slots.get(key) ?? this.#entry.CreateAlloca(this.double, this.int(count))
    this.#slots.set(key, slot)
    return slot
  }

  /** Reads a constant on entry, since LLVM could not tell that writes to arrays leave it alone. */
  loadOnEntry(symbol: string): llvm.Value {
    return this.#entry.CreateLoad(this.double, this.unit.global(symbol))
  }

  /** A two-way branch whose sides give values of the same types. */
  branch(condition: llvm.Value, ...sides: [() => llvm.Value[], () => llvm.Value[]]): llvm.Value[] {
    const { builder } = this
    const starts = [this.block('then'), this.block('else')]
    builder.CreateCondBr(condition, starts[0], starts[1])
    const ends = sides.map((side, index) => {
      builder.SetInsertPoint(starts[index])
      return { values: side(), block: this.current }
    })
    const join = this.block('join')
    for (const { block } of ends) {
      builder.SetInsertPoint(block)
      builder.CreateBr(join)
    }
    builder.SetInsertPoint(join)
    return ends[0].values.map((first, index) => {
      const phi = builder.CreatePHI(first.getType(), 2)
      for (const { values, block } of ends) phi.addIncoming(values[index], block)
      return phi
    })
  }

  /** Runs `pass` over and over. It calls `goOnIf` once, which is where the loop ends, and gives the next values. */
  loop(
    initial: llvm.Value[],
    pass: (values: llvm.Value[], goOnIf: (condition: llvm.Value) => void) => llvm.Value[],
  ): void {
    const { builder } = this
    const [before, head] = [this.current, this.block('loop')]
    builder.CreateBr(head)
    builder.SetInsertPoint(head)
    const phis = initial.map((first) => {
      const phi = builder.CreatePHI(first.getType(), 2)
      phi.addIncoming(first, before)
      return phi
    })
    const exits: [from: llvm.BasicBlock, condition: llvm.Value, body: llvm.BasicBlock][] = []
    const next = pass(phis, (condition) => {
      const body = this.block('body')
      exits.push([this.current, condition, body])
      builder.SetInsertPoint(body)
    })
    phis.forEach((phi, index) => phi.addIncoming(next[index], this.current))
    builder.CreateBr(head)
    const [[from, condition, body]] = exits
    const done = this.block('done')
    builder.SetInsertPoint(from)
    builder.CreateCondBr(condition, body, done)
    builder.SetInsertPoint(done)
  }

  /** Goes on if `condition` holds. `fail` emits a call that does not return. */
  require(condition: llvm.Value, fail: () => void): void {
    const [failed, passed] = [this.block('fail'), this.block('ok')]
    this.builder.CreateCondBr(condition, passed, failed)
    this.builder.SetInsertPoint(failed)
    fail()
    this.builder.CreateUnreachable()
    this.builder.SetInsertPoint(passed)
  }

  fail(context: llvm.Value, code: number, ...details: llvm.Value[]): void {
    const [index = llvm.UndefValue.get(this.double), length = index] = details
    this.call('kal_fail', context, this.int(code, this.builder.getInt32Ty()), index, length)
  }

  checkStack(): void {
    const { context, builder } = this
    if (!context) return
    // In WebAssembly, `stacksave` reads nothing in a function without a frame.
    const isWasm = this.unit.settings.flavour === 'wasm'
    const address = isWasm ? this.call('llvm.frameaddress.p0i8', builder.getInt32(0)) : this.call('llvm.stacksave')
    const top = builder.CreatePtrToInt(address, this.size)
    this.require(builder.CreateICmpUGT(top, this.call('kal.limit', context)), () => this.fail(context, halted))
  }

  /** WebAssembly is interrupted by ending its worker instead. */
  checkInterruption(): void {
    const { context, builder } = this
    if (!context || this.unit.settings.flavour !== 'addon') return
    const isRunning = builder.CreateICmpNE(this.call('kal.limit', context), this.int(-1, this.size))
    this.require(isRunning, () => this.fail(context, halted))
  }
}
