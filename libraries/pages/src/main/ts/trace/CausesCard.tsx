import type {Cause, PathStep} from "../api";
import {percent, seconds} from "../format";
import {Card} from "../parts/Card";

interface CausesProps {
  causes: Cause[];
  onShow?: (title: string, stretch: PathStep) => void;
}

export function CausesCard({causes, onShow}: CausesProps) {
  const shown = causes.filter((cause) => cause.shareRatio >= 5e-4);
  const linked = onShow && shown.some((cause) => cause.example);
  return (
    <Card
      id="causes"
      title="Causes of lost time"
      about={linked ? "Each leads to its longest stretch on the timeline." : undefined}
      menu="Causes"
      half
    >
      <ol class="causes">
        {shown.map(({title, seconds: time, shareRatio, advice, example}) => (
          <li>
            <b>
              {onShow && example ? (
                <button type="button" class="link" onClick={() => onShow(title, example)}>
                  {title}
                </button>
              ) : (
                title
              )}
            </b>
            <span>{`${seconds(time)} · ${percent(shareRatio)}`}</span>
            <div class="track" style={{"--share": percent(shareRatio)}} />
            <p class="note">{advice}</p>
          </li>
        ))}
      </ol>
      {!shown.length && <p class="note">None reaches 0.05%.</p>}
    </Card>
  );
}
