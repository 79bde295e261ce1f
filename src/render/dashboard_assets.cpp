#include "render/dashboard_assets.hpp"

#include "beliefbench/evaluation/distance.hpp"

namespace beliefbench::reporting {

std::string_view dashboard_style() {
  return R"css(
:root { color-scheme: light dark; --ink: #1c1c1c; --faint: #5c636b; --rule: #d8dce0; --paper: #fff; --blue: #0b62a4;
        --red: #b3261e; --green: #1a7431; --amber: #8f5b00; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e8ea; --faint: #a0a8b0; --rule: #3a4047; --paper: #15181b; --blue: #6cb6ff; --red: #ff8a80;
          --green: #6fcf87; --amber: #e8b64c; }
}
.plain { --tone: var(--faint); } .bad { --tone: var(--red); } .good { --tone: var(--green); }
.doubtful { --tone: var(--amber); }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 1rem; max-width: 90rem; font: 15px/1.45 system-ui, Arial, sans-serif; color: var(--ink);
       background: var(--paper); overflow-wrap: anywhere; }
.unbroken { white-space: nowrap; }
a { color: var(--blue); }
p { margin: .2rem 0; }
h1 { margin: 0 0 .75rem; font-size: 1.5rem; }
h2 { margin: 1.75rem 0 0; font-size: 1.2rem; }
h3 { margin: 0; font-size: .95rem; }
#summary { padding: .3rem .9rem; border-left: 5px solid var(--tone); }
#summary p:first-child { color: var(--tone); font-size: 1.25rem; font-weight: 600; }
#sources { margin: .75rem 0; }
#sources, section > p, figcaption { color: var(--faint); font-size: .85rem; }
nav, #controls { display: flex; flex-wrap: wrap; gap: .4rem 1rem; align-items: center; }
#controls { margin-left: auto; gap: .4rem; }
input, select { padding: .25rem .4rem; font: inherit; }
input { width: 11rem; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: .75rem;
         margin-top: .6rem; }
article { padding: .6rem .75rem; min-width: 0; border: 1px solid var(--rule); border-radius: 6px; font-size: .875rem;
          content-visibility: auto; contain-intrinsic-size: auto 15rem; }
article:not(.plain) { border-top: 3px solid var(--tone); }
article header { display: flex; gap: .75rem; justify-content: space-between; align-items: baseline; }
article b { flex: none; max-width: 50%; color: var(--tone); font-size: 1.1rem; }
figure { margin: .4rem 0 0; }
.scripted .chart { min-height: 11.5rem; }
.chart p { color: var(--faint); font-size: .8rem; font-variant-numeric: tabular-nums; }
.chart strong { color: var(--ink); }
svg { display: block; touch-action: pan-y; }
svg text { fill: var(--faint); font-size: 11px; }
svg path { fill: none; stroke-linecap: round; stroke-linejoin: round; }
svg .grid { stroke: var(--rule); }
svg .trace { stroke: var(--blue); opacity: .3; }
svg .dots { stroke: var(--blue); }
svg .fit { stroke: var(--ink); stroke-width: 1.3; }
svg .step { stroke: var(--tone); stroke-width: 1.5; stroke-dasharray: 4 4; }
svg .band { fill: var(--tone); opacity: .13; }
svg circle { fill: none; stroke: var(--ink); stroke-width: 1.5; }
)css";
}

std::string_view dashboard_script() {
  return R"js(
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
  let step = [1, 2, 5, 10].map(factor => factor * power).find(each => 5 * each >= high - low) ?? 10 * power;
  if (logarithmic) step = Math.ceil(step);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; ++count) {
    const value = Number((logarithmic ? 10 ** (count * step) : count * step).toPrecision(12)) + 0;
    if (value >= 0) ticks.push([value, quantity(chart, value)]);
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
  svg.onpointermove = svg.onpointerdown = event => {
    const at = event.clientX - svg.getBoundingClientRect().left, away = place => Math.abs(x(place) - at);
    // Where points are denser than pixels, a marked one could not be hit otherwise.
    const marked = new Set(chart.marks.map(mark => mark[1]));
    const distance = ([place]) => away(place) - (marked.has(place) ? 3 : 0);
    choose(points.reduce((best, point, index) => distance(point) < distance(points[best]) ? index : best, 0));
  };
  svg.onkeydown = event => {
    const move = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!move || event.altKey) return;
    choose(chosen + move);
    event.preventDefault();
  };
  choose(points.length - 1);
}

function draw(box) {
  const chart = charts[box.parentNode.dataset.chart], axis = axes[chart.axis], width = box.clientWidth;
  const last = axis.length - 1, first = Math.max(chart.first, axis.length - Number(span.value));
  const points = chart.values.map((value, index) => [chart.first + index, value])
                     .filter(([place, value]) => place >= first && value !== null);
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
}

// Only the cards near the window hold a drawing.
const inView = new Set();
const drawCard = card => card.querySelectorAll('.chart').forEach(draw);
const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) inView.add(target), drawCard(target);
    else if (inView.delete(target)) target.querySelectorAll('.chart').forEach(box => box.replaceChildren());
  }
}, {rootMargin: '400px'});
const cards = document.querySelectorAll('article');
document.body.classList.add('scripted');
cards.forEach(card => watcher.observe(card));
window.onresize = span.onchange = () => inView.forEach(drawCard);
span.hidden = axes.every(axis => axis.length <= 50);
search.oninput = () => {
  const words = search.value.toLowerCase().split(' ');
  for (const card of cards) {
    const name = card.querySelector('h3').textContent.toLowerCase();
    card.hidden = !words.every(word => name.includes(word));
  }
};
Object.assign(document.getElementById('controls'), {hidden: false, onsubmit: () => false});
)js";
}

}  // namespace beliefbench::reporting
