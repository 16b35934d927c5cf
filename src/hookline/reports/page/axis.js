// The shared time axis. Long silences are folded up, so that a week of short sessions is not a row of slivers.

const IDLE = 300;
const STEPS = [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10800, 21600, 86400];

const formatter = (options) => {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (time) => format.format(time * 1000);
};
const minuteOf = formatter({ hour: "2-digit", minute: "2-digit" });
const secondOf = formatter({ hour: "2-digit", minute: "2-digit", second: "2-digit" });
const instantOf = formatter({ minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 });
const dayOf = formatter({ day: "numeric", month: "short" });
const dateOf = formatter({ day: "numeric", month: "short", year: "numeric" });

function lengthOf(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [0.001, "ms"];
  const count = seconds / size;
  return seconds ? `${Number(count.toFixed(count < 10 ? 1 : 0))} ${unit}` : "0 s";
}

/** The index of the first element for which `isPast` is true, in a list where it then stays true. */
function firstWhere(list, isPast) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The times in which these items follow each other with no long silence. */
function stretchesOf(items) {
  const stretches = [];
  for (const { time, seconds } of items) {
    const last = stretches.at(-1);
    if (last && time - last.end <= IDLE) last.end = Math.max(last.end, time + seconds);
    else stretches.push({ start: time, end: time + seconds });
  }
  return stretches;
}

/** The times that lie in two or more of the stretches. */
function overlapsOf(stretches) {
  const edges = stretches.flatMap(({ start, end }) => [[start, 1], [end, -1]]).sort((a, b) => a[0] - b[0]);
  const overlaps = [];
  let depth = 0;
  for (const [time, change] of edges) {
    depth += change;
    if (depth === 2 && change > 0) overlaps.push({ start: time, end: time });
    if (depth === 1 && change < 0) overlaps.at(-1).end = time;
  }
  return overlaps;
}

class Axis {
  constructor(items) {
    this.stretches = stretchesOf(items);
    const busy = Math.max(1, this.stretches.reduce((sum, { start, end }) => sum + end - start, 0));
    this.fold = busy * Math.min(0.06, 0.3 / Math.max(1, this.stretches.length));
    this.length = 0;
    for (const stretch of this.stretches) {
      stretch.at = this.length + (stretch === this.stretches[0] ? 0 : this.fold);
      this.length = stretch.at + stretch.end - stretch.start;
    }
    this.length = Math.max(this.length, 1);
  }

  /** Where a moment lies, in seconds of the folded axis. */
  at(time) {
    const stretch = this.stretches[Math.max(0, firstWhere(this.stretches, ({ start }) => start > time) - 1)];
    return stretch.at + time - stretch.start;
  }

  /** Round moments between two places, at least `room` apart. A label with a date is wider. */
  *ticks(from, to, room, roomForDay) {
    const step = STEPS.find((step) => step >= room) ?? STEPS.at(-1);
    const label = step < 1 ? instantOf : step < 60 ? secondOf : minuteOf;
    let [free, day] = [-Infinity, ""];
    for (const { start, end, at } of this.stretches) {
      const [first, last] = [Math.max(start, start + from - at), Math.min(end, start + to - at)];
      const zone = new Date(start * 1000).getTimezoneOffset() * 60;
      const round = Math.ceil((first - zone) / step) * step + zone;
      for (let time = round > last ? first : round; time <= last; time += step) {
        const place = at + time - start;
        if (place < free) continue;
        const isNewDay = day !== (day = dayOf(time));
        free = place + (isNewDay ? roomForDay : room * 0.95);
        yield { place, text: isNewDay ? `${day} ${label(time)}` : label(time) };
      }
    }
  }
}
