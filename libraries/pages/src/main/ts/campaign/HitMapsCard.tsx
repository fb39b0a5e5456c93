import {useLayoutEffect, useRef} from "preact/hooks";
import type {HitMap} from "../api";
import {number} from "../format";
import {distinct, most} from "../lists";
import {Card} from "../parts/Card";
import {Swatch} from "../parts/ShareBar";

const SHADES = ["#f3f4f6", "#fee9c4", "#fdd296", "#fbb566", "#f6923f", "#e96c28", "#d0481c", "#a92c17", "#7a1a14"];

function Picture({map: {policy, columnCount, hitRatios}, top}: {map: HitMap; top: number}) {
  const canvas = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;

    hitRatios.forEach((ratio, cell) => {
      pen.fillStyle = SHADES[ratio && Math.ceil(Math.sqrt(ratio / top) * (SHADES.length - 1))];
      pen.fillRect(cell % columnCount, Math.floor(cell / columnCount), 1, 1);
    });
  }, [hitRatios, top]);
  return (
    <figure>
      <figcaption>{policy}</figcaption>
      <canvas
        ref={canvas}
        width={columnCount}
        height={hitRatios.length / columnCount}
        aria-label={`Where D is hit under ${policy}`}
      />
    </figure>
  );
}

export function HitMapsCard({maps}: {maps: HitMap[]}) {
  if (!maps.length) return null;
  return (
    <Card
      id="maps"
      title="Where D is hit"
      menu="Maps"
      about="The share of runs in which each element changes. Row 0 is at the top, and column 0 at the left."
    >
      {distinct(maps.map((map) => map.title)).map((title) => {
        const own = maps.filter((map) => map.title === title);
        const top = most(own.map((map) => most(map.hitRatios)));
        return (
          <>
            <h3>{title}</h3>
            <div class="maps">
              {own.map((map) => (
                <Picture map={map} top={top} />
              ))}
            </div>
            <p class="note">
              never{" "}
              {SHADES.map((shade) => (
                <Swatch colour={shade} />
              ))}
              {number(100 * top)}% of runs, on a square-root scale
            </p>
          </>
        );
      })}
    </Card>
  );
}
