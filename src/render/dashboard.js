'use strict';
const {axes, charts} = JSON.parse(document.getElementById('data').textContent);
const HEIGHT = 150, TOP = 8, BOTTOM = 20, RIGHT = 8;
const search = document.getElementById('search'), span = document.getElementById('span');

function add(parent, tag, attributes, text = '') {
  const node = document.createElementNS(tag === 'svg' ? 'http://www.w3.org/2000/svg' : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function quantity(chart, value) {
  const tiny = value !== 0 && Math.abs(value) < 1e-3;
  const digits = tiny ? value.toExponential() : value.toLocaleString('en', {maximumSignificantDigits: 16});
  return `${digits} ${chart.unit}`.trim();
}

function reading(chart, [place, value]) {
  return chart.words.length ? chart.words.findLast(([from]) => from <= place)[1] : quantity(chart, value);
}

// The y axis: a value's share of the height, and the ticks. It is logarithmic if the values differ widely.
function scaleOf(chart, points) {
  const values = points.map(point => point[1]);
  let low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const logarithmic = !chart.words.length && low > 0 && high > 100 * low;
  const warp = logarithmic ? Math.log10 : value => value;
  // A range of at least a fifth keeps small noise from looking like a change.
  const margin = Math.max(0.08 * (warp(high) - warp(low)), logarithmic ? 0 : 0.1 * high - (high - low) / 2) || 0.5;
  [low, high] = [warp(low) - margin, warp(high) + margin];
  const share = value => (warp(value) - low) / (high - low);
  if (chart.words.length) return {share, ticks: [...new Map(points.map(point => [point[1], reading(chart, point)]))]};
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  let step = [1, 2, 5, 10].map(factor => factor * power).find(each => 5 * each >= high - low) || 10 * power;
  if (logarithmic) step = Math.ceil(step);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; ++count) {
    const value = Number((logarithmic ? 10 ** (count * step) : count * step).toPrecision(12)) + 0;
    if (value >= 0 || values.some(each => each < 0)) ticks.push([value, quantity(chart, value)]);
  }
  return {share, ticks};
}

function drawDates(svg, axis, first, last, x, room) {
  const oneDay = axis[first][2].slice(0, 10) === axis[last][2].slice(0, 10);
  const gaps = Math.min(last - first, Math.max(1, Math.floor(room / 115)));
  let previous = '';
  for (let index = 0; index <= gaps; ++index) {
    const place = first + Math.round(index * (last - first) / (gaps || 1)), time = axis[place][2];
    const day = time.slice(0, 10), text = day !== previous && (!oneDay || index === 0) ? day : time.slice(11, 16);
    const anchor = gaps && index === 0 ? 'start' : gaps && index === gaps ? 'end' : 'middle';
    add(svg, 'path', {class: 'grid', d: `M${x(place)},${TOP}V${HEIGHT - BOTTOM + 4}`});
    add(svg, 'text', {x: x(place), y: HEIGHT - 4, 'text-anchor': anchor}, text);
    previous = day;
  }
}

// A ring and a line of text follow the pointer or the arrow keys, and stay, so that the link can be reached.
function addReadout(box, svg, chart, points, x, y) {
  const ring = add(svg, 'circle', {r: 4.5}), line = add(box, 'p', {});
  let chosen;
  const choose = index => {
    chosen = Math.max(0, Math.min(points.length - 1, index));
    const [place, value] = points[chosen], [name, url, time] = axes[chart.axis][place];
    ring.setAttribute('cx', x(place));
    ring.setAttribute('cy', y(value));
    line.replaceChildren();
    add(line, 'strong', {}, reading(chart, points[chosen]));
    line.append(' at ');
    add(line, url ? 'a' : 'span', url ? {href: url} : {}, name);
    line.append(`, ${time.slice(0, 16).replace('T', ' ')}`);
    for (const [, to, , text] of chart.marks) if (to === place) line.append(`; ${text}`);
  };
  // The box outlives its drawing, which a resize or a scroll replaces.
  const keep = index => {
    choose(index);
    box.dataset.place = points[chosen][0];
  };
  svg.onpointermove = svg.onpointerdown = event => {
    const at = event.clientX - svg.getBoundingClientRect().left, away = place => Math.abs(x(place) - at);
    // Where points are denser than pixels, a marked one could not be hit otherwise.
    const marked = new Set(chart.marks.map(mark => mark[1]));
    const distance = ([place]) => away(place) - (marked.has(place) ? 3 : 0);
    keep(points.reduce((best, point, index) => distance(point) < distance(points[best]) ? index : best, 0));
  };
  svg.onkeydown = event => {
    const move = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!move || event.altKey) return;
    keep(chosen + move);
    event.preventDefault();
  };
  choose(points.findLastIndex(([place]) => place <= (box.dataset.place ?? Infinity)));
}

function draw(box) {
  const chart = charts[box.parentNode.dataset.chart], axis = axes[chart.axis], width = box.clientWidth;
  const last = axis.length - 1, first = Math.max(chart.first, axis.length - (span.value || Infinity));
  const points = chart.values.map((value, index) => [chart.first + index, value])
                     .filter(([place, value]) => place >= first && value !== null);
  const hadFocus = box.contains(document.activeElement);
  box.replaceChildren();
  if (!points.length) return add(box, 'p', {}, 'Nothing in this range.');

  const {share, ticks} = scaleOf(chart, points);
  const left = 14 + 6.5 * Math.max(3, ...ticks.map(tick => tick[1].length)), room = width - left - RIGHT;
  const x = place => left + room * (last > first ? (place - first) / (last - first) : 0.5);
  const y = value => HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * share(value);
  const spot = ([place, value]) => `${x(place).toFixed(1)},${y(value).toFixed(1)}`;
  const label = `${box.closest('article').querySelector('h3').textContent}: ${box.previousSibling.textContent}`;
  const svg = add(box, 'svg', {width, height: HEIGHT, tabindex: 0, role: 'img', 'aria-label': label});
  for (const [value, text] of ticks) {
    add(svg, 'path', {class: 'grid', d: `M${left},${y(value)}h${room}`});
    add(svg, 'text', {x: left - 7, y: y(value) + 4, 'text-anchor': 'end'}, text);
  }
  drawDates(svg, axis, first, last, x, room);
  for (const [from, to, tone] of chart.marks.filter(mark => mark[1] > first)) {
    const start = x(Math.max(from, first)), height = HEIGHT - TOP - BOTTOM;
    if (to - from > 1) add(svg, 'rect', {class: `band ${tone}`, x: start, y: TOP, width: x(to) - start, height});
    else add(svg, 'path', {class: `step ${tone}`, d: `M${x(to)},${TOP}v${height}`});
  }
  add(svg, 'path', {class: 'trace', d: `M${points.map(spot).join('L')}`});
  add(svg, 'path', {class: 'dots', 'stroke-width': points.length > 300 ? 1.6 : points.length > 60 ? 3 : 5,
                    d: points.map(point => `M${spot(point)}h0`).join('')});
  if (chart.line.length) {
    // The inner frame cuts off the part of the line that is out of range.
    const height = HEIGHT - BOTTOM;
    const frame = add(svg, 'svg', {x: left, width: room, height, viewBox: `${left} 0 ${room} ${height}`});
    add(frame, 'path', {class: 'fit', d: `M${chart.line.map(spot).join('L')}`});
  }
  addReadout(box, svg, chart, points, x, y);
  if (hadFocus) svg.focus({preventScroll: true});
}

// Only the cards near the window hold a drawing.
const inView = new Set();
const drawCard = card => card.hidden || card.querySelectorAll('.chart').forEach(draw);
const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) inView.add(target), drawCard(target);
    else if (inView.delete(target)) target.querySelectorAll('.chart').forEach(box => box.replaceChildren());
  }
}, {rootMargin: '400px'});
const cards = document.querySelectorAll('article');
document.body.classList.add('scripted');
cards.forEach(card => watcher.observe(card));
window.onresize = () => inView.forEach(drawCard);
span.hidden = axes.every(axis => axis.length <= 50);

// What the page shows follows from its address, as in #filter=parse&last=50 or #case=parse/1024. Inside a report the
// page has no address, and uses the report's.
const inReport = location.protocol === 'about:' && frameElement, home = inReport ? parent : window;
const addressWith = query => `${home.location.href.split('#')[0]}#${query}`;
const pointAt = (link, query) => Object.assign(link, {href: addressWith(query), target: inReport ? '_parent' : ''});
const cases = [...document.querySelectorAll('article[id]')], parts = [...document.querySelectorAll('section')];
const matches = document.getElementById('matches');
const view = () => `${new URLSearchParams([['filter', search.value], ['last', span.value]].filter(pair => pair[1]))}`;

function showView() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const card of cards) {
    const name = card.querySelector('h3').textContent.toLowerCase();
    card.hidden = !words.every(word => name.includes(word));
  }
  document.querySelectorAll('nav a').forEach((link, index) => {
    link.hidden = parts[index].hidden = !parts[index].querySelector('article:not([hidden])');
    pointAt(link, [view(), parts[index].id].filter(Boolean).join('&'));
  });
  const some = search.value.trim() ? `${cases.filter(card => !card.hidden).length} of ` : '';
  matches.value = `${some}${cases.length} ${cases.length === 1 ? 'case' : 'cases'}`;
  document.querySelector('.linked')?.classList.remove('linked');
  inView.forEach(drawCard);
}

function followAddress() {
  const asked = new URLSearchParams(home.location.hash.slice(1));
  search.value = asked.get('filter') ?? '';
  span.value = asked.get('last');
  if (span.selectedIndex < 0) span.value = '';
  showView();
  // A link outlives the page that it was taken from, which may since have gained or lost a machine.
  const agrees = keys => each => keys.every(key => new URLSearchParams(each.id).get(key) === asked.get(key));
  const target = asked.has('case') ? cases.find(agrees(['case', 'machine', 'older'])) ?? cases.find(agrees(['case']))
                                   : parts.find(agrees(['part']));
  if (asked.has('case') && !target) matches.value = `No case is named ${asked.get('case')}`;
  target?.classList.add('linked');
  (target ?? (inReport && (view() || asked.has('case')) ? frameElement : null))?.scrollIntoView();
}

search.oninput = span.onchange = () => {
  showView();
  home.history.replaceState(null, '', addressWith(view()));
};
if (inReport) document.querySelectorAll('header a').forEach(link => pointAt(link, link.hash.slice(1)));
Object.assign(document.getElementById('controls'), {hidden: false, onsubmit: () => false});
home.addEventListener('hashchange', followAddress);
followAddress();
