import type {ComponentChildren} from "preact";
import type {Maybe} from "../lists";
import {Card} from "./Card";
import {type Figure, Figures} from "./Figures";
import {Warnings} from "./Warnings";

interface AnswerProps {
  sentence: string;
  figures: Maybe<Figure>[];
  warnings: string[];
  children?: ComponentChildren;
}

/** What every page opens with. */
export function Answer({sentence, figures, warnings, children}: AnswerProps) {
  return (
    <>
      <Card id="answer" menu="Answer">
        <p class="verdict">{sentence}</p>
        <Figures figures={figures} />
        {children}
      </Card>
      <Warnings warnings={warnings} />
    </>
  );
}
