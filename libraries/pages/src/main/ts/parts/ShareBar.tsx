import {percent} from "../format";
import {sum} from "../lists";

export interface Share {
  name: string;
  colour: string;
  value: number;
}

export const Swatch = ({colour}: {colour: string}) => <span class="swatch" style={{background: colour}} />;

/** A whole, cut into its parts. With a format, the key gives their values beside their shares. */
export function ShareBar({shares, format}: {shares: Share[]; format?: (value: number) => string}) {
  const whole = sum(shares.map((share) => share.value));
  const shown = shares.filter((share) => share.value > 0 && share.value >= 5e-4 * whole);
  return (
    <div class="shares">
      <div class="bar">
        {shown.map(({name, colour, value}) => (
          <div title={name} style={{flex: `${(1000 * value) / whole} 0 0`, background: colour}} />
        ))}
      </div>
      <div class="keys">
        {shown.map(({name, colour, value}) => (
          <span>
            <Swatch colour={colour} />
            {name} <b>{percent(value / whole)}</b>
            {format && <span class="note"> {format(value)}</span>}
          </span>
        ))}
      </div>
    </div>
  );
}
