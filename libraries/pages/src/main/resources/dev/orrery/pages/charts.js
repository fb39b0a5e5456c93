// The charts, drawn by ECharts. Tooltips are elements, never markup.

// What a row of a trace is called. A Charm++ run says PE.
const noun = {name: 'rank', title: 'Rank'};

const tip = (title, ...lines) => el('div', {className: 'tip'}, el('b', {}, title), lines.flat().map(line => el('div', {}, line)));
const HEAT = ['#f1f4fa', '#a9c0f2', '#3563d8'];
const LEGEND = {type: 'scroll', bottom: 0, icon: 'roundRect', itemWidth: 10, itemHeight: 10, formatter: name => shorten(name, 28), textStyle: {color: COLOURS.soft}};

function axis(type, formatter, more) {
  return {
    type, axisLabel: {formatter, color: COLOURS.soft, fontFamily: FONT, hideOverlap: true}, axisTick: {show: false}, axisLine: {lineStyle: {color: '#ccd3df'}},
    splitLine: {lineStyle: {color: COLOURS.line}}, nameLocation: 'middle', nameGap: 28, nameTextStyle: {color: COLOURS.soft}, ...more,
  };
}

function chart(section, height, option, explain, trigger = 'item') {
  const holder = el('div', {className: 'chart', style: `height:${height}px`});
  section.append(holder);
  const drawn = echarts.init(holder);
  drawn.setOption({
    animation: false, textStyle: {fontFamily: FONT},
    grid: {left: 8, right: 24, top: 12, bottom: option.legend || option.visualMap ? 38 : 24, containLabel: true},
    tooltip: {trigger, confine: true, formatter: explain}, ...option,
  });
  new ResizeObserver(() => drawn.resize()).observe(holder);
  return drawn;
}

function heatMap(section, height, {x, y, cells, min = 0, max, format, colours = HEAT}, explain) {
  return chart(section, height, {
    xAxis: x, yAxis: {...y, inverse: true},
    visualMap: {min, max, orient: 'horizontal', right: 16, bottom: -4, itemWidth: 9, itemHeight: 120, text: [format(max), format(min)],
      hoverLink: false, textStyle: {color: COLOURS.soft}, inRange: {color: colours}},
    series: {type: 'heatmap', data: cells, progressive: 0},
  }, point => explain(...point.value));
}

/** Horizontal bars of items with a name, a value and perhaps a colour and a remark. */
function ranking(section, items, format, max) {
  chart(section, Math.max(110, 40 + 23 * items.length), {
    grid: {left: 8, right: 70, top: 4, bottom: 4, containLabel: true},
    xAxis: axis('value', format, {max, splitNumber: 3}),
    yAxis: axis('category', name => shorten(name, 40), {data: items.map(item => item.name), inverse: true}),
    series: {type: 'bar', barMaxWidth: 14, label: {show: true, position: 'right', color: COLOURS.soft, formatter: bar => format(bar.value)},
      data: items.map(item => ({value: item.value, itemStyle: {color: item.colour || COLOURS.work, borderRadius: 2}}))},
  }, bar => tip(bar.name, format(bar.value), items[bar.dataIndex].remark || []));
}

/** Stacked parts, each with a name, a colour and a value for each label. */
function stack(section, labels, parts, format, {type = 'bar', max, heading = label => label, axisFormat = format} = {}) {
  const shown = parts.filter(part => most(part.values) > 1e-12);
  chart(section, 290, {
    legend: LEGEND,
    xAxis: axis('category', label => shorten(label, 24), {data: labels, boundaryGap: type === 'bar'}),
    yAxis: axis('value', axisFormat, {max}),
    // Without a zlevel, this version of ECharts warns when the pointer crosses a line.
    series: shown.map(part => ({type, zlevel: 0, name: part.name, data: part.values, color: part.colour, stack: 'all', barMaxWidth: 56, barCategoryGap: '18%',
      symbol: 'none', emphasis: {disabled: true}, lineStyle: {width: 0}, areaStyle: {opacity: 1}, step: 'middle'})),
  }, points => tip(heading(points[0].name), points.filter(point => point.value > 1e-12).map(point =>
    el('span', {}, swatch(point.color), `${shorten(point.seriesName, 50)}: ${format(point.value)}`))), 'axis');
}

const binStarts = use => use.busyRatios.map((_, bin) => use.beginSeconds + bin * use.binSeconds);

function timeLabels(use) {
  const digits = 3 + Math.ceil(Math.log10(1 + use.beginSeconds / (use.binSeconds * use.busyRatios.length)));
  return binStarts(use).map(time => preciseSeconds(time, digits));
}

function overviewChart(section, use, zoomTo) {
  const labels = timeLabels(use);
  const x = axis('category', undefined, {data: labels});
  x.axisLabel.interval = Math.ceil(labels.length / 10) - 1;
  const y = axis('category', name => noun.title + ' ' + name, {data: use.rows.map(row => row.name)});
  y.axisLabel.interval = Math.ceil(use.rows.length / 8) - 1;
  heatMap(section, Math.min(320, Math.max(70 + 15 * Math.min(8, use.rows.length), 70 + 6 * use.rows.length)), {
    x, y, max: 1, format: wholePercent,
    cells: use.rows.flatMap((row, place) => row.values.map((value, bin) => [bin, place, value])),
  }, (bin, place, value) => tip(noun.title + ' ' + use.rows[place].name, `${percent(value)} working at ${labels[bin]}`)).on('click', cell => {
    const time = binStarts(use)[cell.value[0]];
    zoomTo(time - 5 * use.binSeconds, time + 6 * use.binSeconds);
  });
}

function timeProfileChart(section, use) {
  const each = value => use.busyRatios.map((busy, bin) => Math.max(0, value(busy, bin)));
  const others = each((busy, bin) => busy - use.communicationRatios[bin] - sum(use.entries.map(entry => entry.values[bin])));
  stack(section, timeLabels(use), [
    ...use.entries.map(entry => ({name: entry.name, colour: colourOf(entry.name), values: entry.values})),
    {name: 'Other work', colour: '#b9c8ec', values: others},
    {name: 'Communication', colour: COLOURS.communication, values: use.communicationRatios},
    {name: 'Overhead or untraced', colour: COLOURS.overhead, values: each((busy, bin) => 1 - busy - use.idleRatios[bin])},
    {name: 'Idle', colour: COLOURS.idle, values: use.idleRatios},
  ], percent, {type: 'line', max: 1, axisFormat: wholePercent});
}

const ACCOUNT = [
  ['Work', COLOURS.work, pe => pe.busySeconds - pe.communicationSeconds],
  ['Communication', COLOURS.communication, pe => pe.communicationSeconds],
  ['Overhead', COLOURS.overhead, pe => pe.overheadSeconds],
  ['Idle', COLOURS.idle, pe => pe.idleSeconds],
];

function usageChart(section, pes) {
  stack(section, pes.map(pe => pe.label), ACCOUNT.map(([name, colour, value]) => ({name, colour, values: pes.map(value)})), seconds,
    {heading: label => noun.title + ' ' + label});
}

function grainChart(section, grains) {
  chart(section, 290, {
    xAxis: axis('category', undefined, {data: grains.map(bin => preciseSeconds(bin.leastSeconds, 3)), name: 'Shortest length in the bin'}),
    yAxis: axis('value', count, {minInterval: 1}),
    series: {type: 'bar', color: COLOURS.work, barMaxWidth: 40, data: grains.map(bin => Number(bin.executionCount))},
  }, bar => tip('From ' + bar.name, `${count(bar.value)} executions`, `${seconds(grains[bar.dataIndex].seconds)} in all`));
}

function rooflineChart(section, operations, {peakFlopsPerSecond: peak, memoryBytesPerSecond: bandwidth}) {
  const ridge = peak && bandwidth ? [peak / bandwidth] : [];
  const intensities = [...operations.map(each => each.flopsPerByte), ...ridge];
  const min = 10 ** Math.floor(Math.log10(Math.min(...intensities) / 1.2));
  const max = 10 ** Math.ceil(Math.log10(Math.max(...intensities) * 1.2));
  const slowest = Math.min(...operations.map(each => each.flopsPerSecond), min * bandwidth || Infinity);
  const longest = most(operations.map(each => each.seconds));
  chart(section, 320, {
    xAxis: axis('log', number, {min, max, name: 'FLOP per byte'}), yAxis: axis('log', flopRate, {min: 10 ** Math.floor(Math.log10(slowest))}),
    series: [
      {type: 'scatter', color: COLOURS.work, itemStyle: {opacity: 0.6, borderColor: '#fff'},
        data: operations.map(each => ({value: [each.flopsPerByte, each.flopsPerSecond], symbolSize: 7 + 17 * Math.sqrt(each.seconds / longest)}))},
      {type: 'line', color: '#172033', symbol: 'none', silent: true, data: ridge.flatMap(knee => [[min, min * bandwidth], [knee, peak], [max, peak]])},
    ],
  }, point => {
    const operation = operations[point.dataIndex];
    return tip(operation.name, seconds(operation.seconds), flopRate(operation.flopsPerSecond), `${number(operation.flopsPerByte)} FLOP per byte`);
  });
}

function matrixChart(section, cells, group) {
  const pes = [...new Set(cells.flatMap(cell => [cell.sourcePe, cell.pe]))].sort((a, b) => a - b);
  const places = new Map(pes.map((pe, place) => [pe, place]));
  const data = pes.map(pe => (group > 1 ? `${pe}-${pe + group - 1}` : String(pe)));
  heatMap(section, 340, {
    x: axis('category', undefined, {data, name: 'Receiver'}), y: axis('category', undefined, {data}), colours: ['#fdeed5', '#f2a33c', '#a84a12'],
    cells: cells.map(cell => [places.get(cell.pe), places.get(cell.sourcePe), Number(cell.sizeBytes)]),
    max: most(cells.map(cell => Number(cell.sizeBytes))) || 1, format: bytes,
  }, (x, y, size) => tip(`${noun.title} ${data[y]} to ${noun.name} ${data[x]}`, bytes(size)));
}

function speedupChart(section, runs) {
  const sorted = [...runs].sort((a, b) => a.peCount - b.peCount);
  chart(section, 290, {
    legend: LEGEND, xAxis: axis('value', count, {minInterval: 1}), yAxis: axis('value', value => number(value) + '×'),
    series: [
      {type: 'line', name: 'Speed-up', color: COLOURS.work, symbolSize: 8, data: sorted.map(run => [run.peCount, run.speedupRatio])},
      {type: 'line', name: 'Ideal', color: COLOURS.overhead, symbol: 'none', lineStyle: {type: 'dashed', width: 1},
        data: sorted.map(run => [run.peCount, run.peCount / runs[0].peCount])},
    ],
  }, point => tip(sorted[point.dataIndex].title, `${number(point.value[1])}× on ${count(point.value[0])} ${noun.name}s`));
}

const CLUSTER_COLOURS = ['#3563d8', '#f2a33c', '#22a39f', '#d9534f', '#7a5bd6', '#8cc665', '#58aee8', '#7c879c'];

function clusterChart(section, {points, clusters, components, metric}) {
  const along = (place, more) => axis('value', unitOf(metric), {scale: true, splitNumber: 4, ...more, name: place ? '' : `First component, ${percent(components[0].shareRatio)} of the variance`});
  chart(section, 310, {
    legend: {...LEGEND, top: 0, bottom: undefined}, grid: {left: 8, right: 24, top: 34, bottom: 24, containLabel: true},
    xAxis: along(0, {axisLine: {onZero: false, show: false}}), yAxis: along(1, {axisLine: {onZero: false, show: false}}),
    series: clusters.map((cluster, i) => ({type: 'scatter', name: `Cluster ${i + 1} (${count(cluster.pointCount)})`, color: CLUSTER_COLOURS[i % CLUSTER_COLOURS.length],
      symbolSize: 11, data: points.filter(point => point.cluster === i).map(point => ({name: point.name, value: [point.x, point.y]}))})),
  }, point => tip(point.name, point.seriesName));
}

function correlationChart(section, {dimensions, correlations}) {
  const places = dimensions.map((_, i) => String(i + 1));
  heatMap(section, 310, {
    x: axis('category', undefined, {data: places}), y: axis('category', place => `${shorten(dimensions[place - 1], 30)}  ${place}`, {data: places}),
    cells: correlations.flatMap((row, y) => row.values.map((value, x) => [x, y, value])),
    min: -1, max: 1, format: number, colours: ['#e8792f', '#f7f8fb', '#3563d8'],
  }, (x, y, value) => tip(`r = ${value.toFixed(3)}`, dimensions[y], dimensions[x]));
}
