// The timeline: a row for each PE, drawn straight on a canvas, as it may hold tens of thousands of slices.

class Timeline {
  static GUTTER = 64;
  static LANE = 9;
  static PAGE = 32;

  constructor(section, report) {
    this.report = report;
    this.window = report.window;
    this.whole = [this.window.beginSeconds, this.window.endSeconds];
    [this.from, this.to] = this.whole;
    this.firstRow = 0;
    this.fetches = 0;
    this.section = section;
    this.axis = el('canvas', {id: 'axis'});
    this.canvas = el('canvas', {id: 'rows'});
    this.range = el('span', {id: 'range', className: 'note'});
    this.details = el('div', {id: 'selected'}, 'Click a slice to see it here.');
    this.messages = el('input', {type: 'checkbox', checked: true, onchange: () => this.draw()});
    this.path = el('input', {type: 'checkbox', checked: true, onchange: () => this.draw()});
    const button = (id, text, onclick) => el('button', {id, onclick}, text);
    const pathBegins = report.profile.criticalPath?.steps[0]?.beginSeconds;
    const pathCut = pathBegins > this.from + (this.to - this.from) / 100 && ` (from ${seconds(pathBegins)})`;
    const paged = report.served && this.window.peCount > Timeline.PAGE;
    section.append(
      el('div', {className: 'tools'},
        button('zoom-in', 'Zoom in', () => this.zoom(0.4)), button('zoom-out', 'Zoom out', () => this.zoom(2.5)),
        button('zoom-all', 'Whole run', () => this.show(...this.whole)),
        paged && [button('rows-before', `Earlier ${noun.name}s`, () => this.turn(-1)), button('rows-after', `Later ${noun.name}s`, () => this.turn(1))],
        el('label', {}, this.messages, ' Messages'), el('label', {}, this.path, ' ', swatch(COLOURS.path), 'Critical path', pathCut), this.range),
      el('div', {className: 'scroll'}, this.axis, this.canvas), this.details);
    this.listen();
    this.draw();
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(section);
  }

  listen() {
    const canvas = this.canvas;
    canvas.addEventListener('wheel', event => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        this.zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 200))), this.timeAt(event.offsetX));
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        event.preventDefault();
        const shift = (event.deltaX || event.deltaY) / this.scale;
        this.show(this.from + shift, this.to + shift);
      }
    }, {passive: false});
    canvas.onpointerdown = event => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = [event.offsetX, event.offsetX];
    };
    canvas.onpointermove = event => {
      if (this.drag) {
        this.drag[1] = event.offsetX;
        this.draw();
      } else {
        canvas.title = this.sliceAt(event)?.name || '';
      }
    };
    canvas.onpointercancel = () => { this.drag = null; };
    canvas.onpointerup = event => {
      const [left, right] = (this.drag || [0, 0]).sort((a, b) => a - b);
      this.drag = null;
      if (right - left > 4) this.show(this.timeAt(left), this.timeAt(right)); else this.select(this.sliceAt(event));
    };
  }

  timeAt(x) { return this.from + (x - Timeline.GUTTER) / this.scale; }

  xOf(time) { return Timeline.GUTTER + (time - this.from) * this.scale; }

  zoom(factor, about = (this.from + this.to) / 2) {
    this.show(about - (about - this.from) * factor, about + (this.to - about) * factor);
  }

  show(from, to) {
    const [first, last] = this.whole;
    const length = Math.min(last - first, Math.max(to - from, 1e-9, last * 1e-11));
    this.from = Math.max(first, Math.min(from, last - length));
    this.to = this.from + length;
    this.draw();
    if (this.report.served) {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.fetchWindow(), 60);
    }
  }

  turn(pages) {
    const row = this.firstRow + pages * Timeline.PAGE;
    if (row >= 0 && row < this.window.peCount) {
      this.firstRow = row;
      this.fetchWindow();
    }
  }

  async fetchWindow() {
    const ticket = ++this.fetches;
    const selection = {beginSeconds: this.from, endSeconds: this.to, pes: this.report.timelinePes};
    try {
      const response = await fetch('window', {method: 'POST', body: JSON.stringify({selection, firstRow: this.firstRow})});
      if (!response.ok) throw new Error(await response.text());
      const fetched = await response.json();
      if (ticket === this.fetches) {
        this.window = fetched;
        this.draw();
      }
    } catch (failure) {
      this.details.replaceChildren(`This window could not be fetched (${failure.message}). Is "orrery trace view" still running?`);
    }
  }

  sliceAt({offsetX, offsetY}) {
    const place = this.places.find(each => offsetY >= each.top && offsetY < each.top + each.height);
    if (!place) return null;
    const {row, top} = place;
    const depth = Math.max(0, Math.ceil((offsetY - top - this.thickness) / Timeline.LANE));
    const time = this.timeAt(offsetX);
    const distance = i => Math.max(row.beginSeconds[i] - time, time - row.beginSeconds[i] - row.durationSeconds[i]);
    let best = -1;
    row.depths.forEach((own, i) => {
      if (own === depth && distance(i) < (best < 0 ? 2 / this.scale : distance(best))) best = i;
    });
    return best < 0 ? null : {pe: row.pe, depth, name: this.window.labels[row.labels[best]], begin: row.beginSeconds[best],
      length: row.durationSeconds[best], busy: row.busyRatios[best]};
  }

  select(slice) {
    this.selected = slice;
    this.draw();
    if (!slice) {
      this.details.replaceChildren('Nothing is there: time outside entries and idling is overhead.');
      return;
    }
    const arrow = this.window.arrows.find(each => each.pe === slice.pe && each.beginSeconds === slice.begin);
    const what = slice.busy === undefined ? '' : ` It leads in this bin, which is ${percent(slice.busy)} busy.`;
    const cause = arrow ? ` A message of ${bytes(arrow.sizeBytes)} left ${noun.name} ${arrow.sourcePe} ${seconds(slice.begin - arrow.sendSeconds)} before.` : '';
    const whole = this.wholeOf(slice) || slice;
    const piece = whole === slice ? '' : ` This piece is ${seconds(slice.length)} of ${whole.name === slice.name ? 'exposed time' : 'waiting for other ranks'}.`;
    this.details.replaceChildren(el('b', {}, whole.name), ` on ${noun.name} ${slice.pe}, from ${preciseSeconds(whole.begin, 7)} for ${seconds(whole.length)}.${piece}${what}${cause}`);
  }

  /** The execution under the row that a slice shows a piece of, if other work or waiting hides the rest. */
  wholeOf(slice) {
    const row = this.window.rows.find(each => each.pe === slice.pe);
    const middle = slice.begin + slice.length / 2;
    const names = i => [this.window.labels[row.labels[i]], 'Waiting in ' + this.window.labels[row.labels[i]]];
    const i = row.depths.findIndex((depth, at) => depth > 0 && !slice.depth && names(at).includes(slice.name)
      && row.beginSeconds[at] <= middle && middle <= row.beginSeconds[at] + row.durationSeconds[at]);
    return i >= 0 && {name: names(i)[0], begin: row.beginSeconds[i], length: row.durationSeconds[i]};
  }

  surface(canvas, height) {
    canvas.style.height = height + 'px';
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${FONT}`;
    pen.textBaseline = 'middle';
    return pen;
  }

  draw() {
    const rows = this.window.rows;
    this.thickness = rows.length > 8 ? 15 : rows.length > 4 ? 20 : 34;
    let bottom = 2;
    this.places = rows.map(row => {
      const place = {row, top: bottom, height: this.thickness + Timeline.LANE * most(row.depths)};
      bottom += place.height + (rows.length > 8 ? 4 : 7);
      return place;
    });
    const pen = this.surface(this.canvas, bottom);
    const width = this.canvas.clientWidth;
    this.scale = (width - Timeline.GUTTER) / (this.to - this.from);
    pen.fillStyle = COLOURS.soft;
    this.places.forEach(({row, top}) => pen.fillText(noun.title + ' ' + row.pe, 0, top + this.thickness / 2));
    pen.beginPath();
    pen.rect(Timeline.GUTTER, 0, width, bottom);
    pen.clip();
    this.drawAxis(pen, bottom);
    this.communicating = new Set(this.window.communicationLabels);
    this.idling = new Set([0, ...this.window.waitLabels]);
    const colours = this.window.labels.map((name, label) => (this.idling.has(label) ? COLOURS.idle : colourOf(name, this.communicating.has(label))));
    this.places.forEach(place => this.drawRow(pen, place, colours, width));
    const middles = new Map(this.places.map(({row, top}) => [row.pe, top + this.thickness / 2]));
    if (this.messages.checked) this.drawArrows(pen, middles);
    if (this.path.checked) this.drawPath(pen, middles);
    this.drawMarks(pen, middles, bottom);
    this.range.textContent = [
      `${seconds(this.to - this.from)} in sight`,
      rows.length < this.window.peCount && `${rows.length} of ${count(this.window.peCount)} ${noun.name}s`,
      rows.some(row => row.binned) && (this.report.served ? 'in bins: zoom in for slices' : 'in bins: "orrery trace view" shows every slice'),
      this.window.omittedArrowCount > 0 && `${count(this.window.omittedArrowCount)} messages left out`,
    ].filter(Boolean).join(' · ');
  }

  drawAxis(rowsPen, height) {
    const pen = this.surface(this.axis, 20);
    const rough = 130 / this.scale;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(each => each * power >= rough * 0.8);
    const digits = Math.min(15, 2 + Math.ceil(Math.log10(this.to / step + 1)));
    pen.fillStyle = COLOURS.soft;
    rowsPen.fillStyle = COLOURS.line;
    for (let tick = Math.ceil(this.from / step); tick * step <= this.to; tick++) {
      const x = Math.round(this.xOf(tick * step));
      pen.fillRect(x, 4, 1, 14);
      if (x < this.axis.clientWidth - 60) pen.fillText(preciseSeconds(tick * step, digits), x + 5, 10);
      rowsPen.fillRect(x, 0, 1, height);
    }
  }

  drawRow(pen, {row, top}, colours, width) {
    row.beginSeconds.forEach((begin, i) => {
      const left = Math.max(Timeline.GUTTER - 2, this.xOf(begin));
      const length = Math.min(width, this.xOf(begin + row.durationSeconds[i])) - left;
      if (length < 0) return;
      if (row.binned) {
        pen.fillStyle = COLOURS.idle;
        pen.fillRect(left, top, length + 0.5, this.thickness * row.idleRatios[i]);
        pen.fillStyle = colours[row.labels[i]];
        pen.fillRect(left, top + this.thickness, length + 0.5, -this.thickness * row.busyRatios[i]);
        return;
      }
      const depth = row.depths[i];
      // Many colours at this size are noise.
      const plain = this.communicating.has(row.labels[i]) ? COLOURS.communication : COLOURS.work;
      pen.fillStyle = length < 4 && !this.idling.has(row.labels[i]) ? plain : colours[row.labels[i]];
      pen.fillRect(left, depth ? top + this.thickness + (depth - 1) * Timeline.LANE + 2 : top,
        Math.max(0.6, length - (length > 4 ? 0.7 : 0)), depth ? Timeline.LANE - 2 : this.thickness);
      if (!depth && length > 46) {
        pen.fillStyle = !this.idling.has(row.labels[i]) && !WARM.includes(colours[row.labels[i]]) ? '#fff' : '#3b4457';
        pen.fillText(shorten(this.window.labels[row.labels[i]], Math.floor((length - 8) / 6.6)), left + 5, top + this.thickness / 2 + 0.5);
      }
    });
  }

  drawArrows(pen, middles) {
    const arrows = this.window.arrows.filter(each => middles.has(each.sourcePe) && each.sourcePe !== each.pe
      && each.beginSeconds >= this.from && each.sendSeconds <= this.to);
    pen.strokeStyle = pen.fillStyle = `rgba(23,32,51,${Math.max(0.1, Math.min(0.7, 7 / Math.sqrt(arrows.length || 1) / 2))})`;
    for (const arrow of arrows) {
      const [x0, y0, x1, y1] = [this.xOf(arrow.sendSeconds), middles.get(arrow.sourcePe), this.xOf(arrow.beginSeconds), middles.get(arrow.pe)];
      const angle = Math.atan2(y1 - y0, x1 - x0);
      pen.beginPath();
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x1, y1);
      [0.4, -0.4].forEach(turn => pen.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn)));
      pen.fill();
    }
  }

  /** The path runs along the top of each row that it stays on. */
  drawPath(pen, middles) {
    let joined = false;
    pen.beginPath();
    const steps = this.report.profile.criticalPath?.steps || [];
    for (const step of steps) {
      const y = middles.get(step.pe) - this.thickness / 2;
      if (middles.has(step.pe)) {
        pen[joined ? 'lineTo' : 'moveTo'](this.xOf(step.beginSeconds), y);
        pen.lineTo(this.xOf(step.endSeconds), y);
      }
      joined = middles.has(step.pe);
    }
    pen.strokeStyle = COLOURS.path;
    pen.lineWidth = steps.filter(step => step.endSeconds > this.from && step.beginSeconds < this.to).length > 60 ? 0.6 : 2;
    pen.lineJoin = 'round';
    pen.stroke();
  }

  drawMarks(pen, middles, height) {
    const slice = this.selected;
    if (slice && middles.has(slice.pe)) {
      const top = middles.get(slice.pe) - this.thickness / 2;
      pen.strokeStyle = '#172033';
      pen.lineWidth = 2;
      pen.strokeRect(this.xOf(slice.begin), slice.depth ? top + this.thickness + (slice.depth - 1) * Timeline.LANE + 2 : top,
        slice.length * this.scale, slice.depth ? Timeline.LANE - 2 : this.thickness);
    }
    if (this.drag) {
      pen.fillStyle = 'rgba(53,99,216,.2)';
      pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], height);
    }
  }
}
