import { writeFileSync } from 'node:fs'
import { here } from './harness.mjs'

const [panelWidth, rowHeight, labelWidth, barWidth] = [290, 19, 104, 130]

/** One panel for each kernel, with each contender's speed as a multiple of JavaScript's. */
export function drawChart(kernels, peers) {
  const panelHeight = (peers.length + 1) * rowHeight + 44
  const panels = kernels.map((kernel, index) => {
    const speeds = ['kal', ...peers]
      .map((name) => [name, kernel.JavaScript / kernel[name]])
      .toSorted((a, b) => b[1] - a[1])
    const bars = speeds.map(([name, speed], row) => {
      const [y, width] = [12 + row * rowHeight, Math.round((barWidth * speed) / speeds[0][1])]
      return [
        `<text x="${labelWidth - 8}" y="${y + 11}" text-anchor="end">${name === 'kal' ? '.kal' : name}</text>`,
        `<rect x="${labelWidth}" y="${y}" width="${width}" height="14" rx="2" fill="${name === 'kal' ? '#6d4aff' : '#b4b9c4'}"/>`,
        `<text x="${labelWidth + width + 6}" y="${y + 11}">${speed.toFixed(1)}x</text>`,
      ].join('')
    })
    const place = `translate(${16 + (index % 3) * panelWidth} ${64 + Math.floor(index / 3) * panelHeight})`
    return `<g transform="${place}"><text x="${labelWidth}" font-weight="600">${kernel.label}</text>\n${bars.join('\n')}</g>`
  })
  const [width, height] = [3 * panelWidth + 24, 48 + Math.ceil(kernels.length / 3) * panelHeight]
  writeFileSync(
    here('../../docs/benchmark.svg'),
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="system-ui, sans-serif" font-size="12" fill="#1c1e26">
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="20" y="30" font-size="15" font-weight="600">Speed on one thread, as a multiple of JavaScript's (longer is faster)</text>
${panels.join('\n')}
</svg>\n`,
  )
}
