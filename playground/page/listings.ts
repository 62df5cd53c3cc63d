import blurAssembly from '../examples/blur.kal?asm'
import blurIr from '../examples/blur.kal?ir'
import blur from '../examples/blur.kal?raw'
import mandelbrotAssembly from '../mandelbrot.kal?asm'
import mandelbrotIr from '../mandelbrot.kal?ir'
import mandelbrot from '../mandelbrot.kal?raw'

export const listings: Record<string, Record<string, string>> = {
  'mandelbrot.kal': { source: mandelbrot, 'LLVM IR': mandelbrotIr, Assembly: mandelbrotAssembly },
  'blur.kal': { source: blur, 'LLVM IR': blurIr, Assembly: blurAssembly },
}
