import { thing } from "./thing.js";
const fs = require("node:fs");
const $el = document.body;
let { width, size: [height] } = box;
const Colour = { RED: 1, mix() {}, darken: (c) => c };

/** Draws. */
export async function draw(shape) {
  const local = /["']/.test(shape);
  const onClick = () => {};
  return `a ${local ? "b" : `c${width}`} d`;
}

export const größe = (x) => x; // a function

export default class Shape extends Base {
  static #count = 0;
  constructor(sides) { this.sides = sides; }
  get area() { return <b>text</b>; }
  [kClose]() { let closed; }
}

Legacy.prototype.render = function render() {};
exports.limit = 10;
exports.draw = draw;
for (let i = 0; i < 1; i++) {}
