import {resolve} from "../theme";
import {type Frame, GUTTER} from "./TimeCanvas";

export type Rgb = [number, number, number];

export const rgbOf = (colour: string) => (resolve(colour).match(/[\d.]+/g) ?? []).slice(0, 3).map(Number) as Rgb;

const image = new OffscreenCanvas(1, 1);

/**
 * Lanes of slices, a pixel high. Each pixel is the mean colour of the time that it covers, so a row of short kernels
 * looks as idle as it is, and drawing costs one image for a lane, however many slices it has.
 */
export class Strip {
  private readonly width: number;
  /** Red, green, blue and the share covered, for each pixel. */
  private readonly sums: Float32Array;
  private readonly used: boolean[] = [];

  constructor(
    frame: Frame,
    private readonly lanes: number,
  ) {
    this.width = Math.ceil(frame.width - GUTTER);
    this.sums = new Float32Array(4 * this.width * lanes);
  }

  /** Covers a share of the pixels between two places on the canvas. */
  add(lane: number, left: number, right: number, colour: Rgb, share = 1) {
    if (share <= 0) return;
    this.used[lane] = true;
    const from = Math.max(0, left - GUTTER);
    const to = Math.min(this.width, right - GUTTER);
    const sums = this.sums;
    for (let x = Math.floor(from); x < to; x++) {
      const cover = share * (Math.min(to, x + 1) - Math.max(from, x));
      const at = 4 * (lane * this.width + x);
      sums[at] += colour[0] * cover;
      sums[at + 1] += colour[1] * cover;
      sums[at + 2] += colour[2] * cover;
      sums[at + 3] += cover;
    }
  }

  /** Each lane has its top and its height. */
  draw(pen: CanvasRenderingContext2D, places: [number, number][]) {
    if (!this.lanes) return;
    const {sums, width} = this;
    const pixels = new ImageData(width, this.lanes);
    const {data} = pixels;
    for (let at = 0; at < sums.length; at += 4) {
      const cover = sums[at + 3];
      if (cover > 0) {
        data[at] = sums[at] / cover;
        data[at + 1] = sums[at + 1] / cover;
        data[at + 2] = sums[at + 2] / cover;
        data[at + 3] = 255 * cover;
      }
    }
    if (image.width < width || image.height < this.lanes)
      Object.assign(image, {width, height: Math.max(image.height, this.lanes)});
    image.getContext("2d")?.putImageData(pixels, 0, 0);
    pen.imageSmoothingEnabled = false;
    for (const [lane, [top, height]] of places.entries()) {
      if (this.used[lane]) pen.drawImage(image, 0, lane, width, 1, GUTTER, top, width, height);
    }
  }
}
