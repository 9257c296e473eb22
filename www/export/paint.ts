// Copies what the browser has laid out into an SVG that needs no style sheet. So a pane's own code
// is the only description of its picture.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 8;
const SIDES = ["top", "right", "bottom", "left"] as const;

/** The attributes that say where a shape is. */
const GEOMETRY = "id d x y cx cy r width height transform patternUnits patternTransform".split(" ");
/** The styles that become attributes, unless they have the value that SVG gives them anyway. */
const STROKES = { stroke: "none", "stroke-width": "1", "stroke-dasharray": "none", "stroke-linejoin": "miter" };
const SHAPES = { fill: "", opacity: "1", rx: "auto", ...STROKES };
const FONTS = { "font-family": "", "font-size": "", "font-weight": "400", "font-style": "normal" };
const TEXTS = { ...SHAPES, ...FONTS, "text-anchor": "start", "paint-order": "normal" };

type Attributes = Record<string, string | number>;

export interface Picture {
  text: string;
  width: number;
  height: number;
}

export function paint(root: Element): Picture {
  const bounds = root.getBoundingClientRect();
  const [width, height] = [Math.ceil(bounds.width) + 2 * MARGIN, Math.ceil(bounds.height) + 2 * MARGIN];
  const svg = make("svg", { width, height, viewBox: [0, 0, width, height].join(" ") });
  svg.append(make("rect", { width, height, fill: "#ffffff" }));
  new Painter(svg, bounds.left - MARGIN, bounds.top - MARGIN).element(root, bounds.right);
  const text = new XMLSerializer().serializeToString(svg);
  return { text: `<?xml version="1.0" encoding="UTF-8"?>\n${text}\n`, width, height };
}

class Painter {
  constructor(
    private readonly svg: Element,
    private readonly left: number,
    private readonly top: number,
  ) {}

  /** Text is cut off at `edge`. */
  element(element: Element, edge: number): void {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    if (element instanceof SVGSVGElement) {
      this.drawing(element, style);
      return;
    }
    const box = element.getBoundingClientRect();
    this.box(box, style);
    const inner = style.overflowX === "hidden" && style.display !== "inline" ? Math.min(edge, box.right) : edge;
    for (const child of element.childNodes) {
      if (child instanceof Element) this.element(child, inner);
      else if (child instanceof Text) this.text(child, style, inner);
    }
  }

  private box(box: DOMRect, style: CSSStyleDeclaration): void {
    const rectangle = (x: number, y: number, width: number, height: number, colour: string): void => {
      const fill = plainColour(colour);
      if (width <= 0 || height <= 0 || fill === "none") return;
      this.svg.append(make("rect", { x: x - this.left, y: y - this.top, width, height, fill }), "\n");
    };
    if (plainColour(style.backgroundColor) !== "#ffffff") {
      rectangle(box.left, box.top, box.width, box.height, style.backgroundColor);
    }
    for (const side of SIDES) {
      const size = parseFloat(style.getPropertyValue(`border-${side}-width`));
      const [x, y] = [side === "right" ? box.right - size : box.left, side === "bottom" ? box.bottom - size : box.top];
      const [width, height] = side === "top" || side === "bottom" ? [box.width, size] : [size, box.height];
      rectangle(x, y, width, height, style.getPropertyValue(`border-${side}-color`));
    }
  }

  private text(node: Text, style: CSSStyleDeclaration, edge: number): void {
    // Spaces at the ends become part of the position, since viewers treat them differently.
    const range = new Range();
    range.setStart(node, node.data.length - node.data.trimStart().length);
    range.setEnd(node, Math.max(range.startOffset, node.data.trimEnd().length));
    const box = range.getBoundingClientRect();
    if (range.collapsed || box.left >= edge) return;
    let content = range.toString();
    if (box.right > edge + 1) {
      const letters = Array.from(content);
      const fitting = Math.floor((letters.length * (edge - box.left)) / box.width);
      content = `${letters.slice(0, Math.max(0, fitting - 1)).join("")}…`;
    }
    const [x, y, drop] = [box.left - this.left, box.top - this.top, 0.35 * parseFloat(style.fontSize)];
    const place: Attributes = style.writingMode.startsWith("vertical")
      ? { transform: `translate(${short(x + box.width / 2 - drop)} ${short(y)}) rotate(90)` }
      : { x, y: y + box.height / 2 + drop };
    const text = make("text", { ...place, ...styles(style, FONTS), fill: plainColour(style.color) });
    text.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    text.append(legal(content));
    this.svg.append(text, "\n");
  }

  private drawing(source: SVGSVGElement, style: CSSStyleDeclaration): void {
    const { e, f } = source.getScreenCTM() ?? new DOMMatrix();
    const [x, y, { width, height }] = [e - this.left, f - this.top, source.getBoundingClientRect()];
    const group =
      style.overflowX === "visible"
        ? make("g", { transform: `translate(${short(x)} ${short(y)})` })
        : make("svg", { x, y, width, height });
    copyShapes(source, group);
    this.svg.append(group, "\n");
  }
}

function copyShapes(source: Element, into: Element): void {
  for (const shape of source.children) {
    const style = getComputedStyle(shape);
    if (style.display === "none" || style.opacity === "0" || shape.getAttribute("d") === "") continue;
    const isText = shape instanceof SVGTextElement;
    const copy = make(shape.localName, shape.childElementCount > 0 ? {} : styles(style, isText ? TEXTS : SHAPES));
    for (const name of GEOMETRY.filter((name) => shape.hasAttribute(name))) {
      copy.setAttribute(name, shape.getAttribute(name) ?? "");
    }
    if (isText) copyText(shape, style, copy);
    else copyShapes(shape, copy);
    into.append(copy, "\n");
  }
}

/** Few programs besides browsers know `dominant-baseline`. */
function copyText(text: SVGTextElement, style: CSSStyleDeclaration, copy: Element): void {
  copy.append(legal(text.textContent));
  if (style.dominantBaseline === "central") copy.setAttribute("dy", short(0.35 * parseFloat(style.fontSize)));
}

function styles(style: CSSStyleDeclaration, defaults: Record<string, string>): Attributes {
  const plain = (name: string): string => {
    const value = style.getPropertyValue(name);
    if (name === "fill" || name === "stroke") return plainColour(value);
    return name === "font-family" ? value : value.replaceAll("px", "");
  };
  const pairs = Object.keys(defaults).map((name): [string, string] => [name, plain(name)]);
  return Object.fromEntries(pairs.filter(([name, value]) => value !== defaults[name] && value !== ""));
}

/** A computed colour as `#rrggbb`, or as `none` if it is transparent. */
export function plainColour(colour: string): string {
  if (colour.startsWith("url")) return colour.replace(/^url\(.*#([\w-]+).*$/, "url(#$1)");
  const [red, green, blue, alpha] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  if (blue === undefined || alpha === 0) return "none";
  const scale = colour.startsWith("color(") ? 255 : 1;
  const digits = (part = 0): string => (256 + Math.round(part * scale)).toString(16).slice(1);
  return `#${[red, green, blue].map((part) => digits(part)).join("")}`;
}

/** XML cannot hold these characters, not even escaped. */
function legal(text: string): string {
  return text.replaceAll("\t", " ").replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

function short(number: number): string {
  return String(Math.round(100 * number) / 100);
}

function make(name: string, attributes: Attributes): Element {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, typeof value === "number" ? short(value) : value);
  }
  return element;
}
