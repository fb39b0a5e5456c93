import type {ComponentChildren} from "preact";
import {useLayoutEffect, useState} from "preact/hooks";

/** The frame of a report that is a file: its heading, and a menu of its cards. */
export function Page({title, children}: {title: string; children: ComponentChildren}) {
  const [cards, setCards] = useState<HTMLElement[]>([]);
  useLayoutEffect(() => {
    document.title = `${title} · Orrery`;
    setCards([...document.querySelectorAll<HTMLElement>("[data-menu]")]);
  }, [title, children]);
  return (
    <>
      <nav>
        <b>Orrery</b>
        {cards.map((card) => (
          <button
            type="button"
            class="plain"
            onClick={() => {
              card.focus({preventScroll: true});
              card.scrollIntoView();
            }}
          >
            {card.dataset.menu}
          </button>
        ))}
      </nav>
      <main>
        <h1>{title}</h1>
        {children}
      </main>
    </>
  );
}
