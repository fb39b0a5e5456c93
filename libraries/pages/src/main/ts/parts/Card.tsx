import type {ComponentChildren} from "preact";

interface CardProps {
  id: string;
  title?: string;
  about?: string;
  /** Its word in a report's menu. */
  menu?: string;
  /** Whether it may share a row. */
  half?: boolean;
  children: ComponentChildren;
}

export function Card({id, title, about, menu, half, children}: CardProps) {
  return (
    <section id={id} class={half ? "card half" : "card"} data-menu={menu} aria-label={title ?? menu} tabIndex={-1}>
      {title && <h2>{title}</h2>}
      {about && <p class="note">{about}</p>}
      {children}
    </section>
  );
}

export const Cards = ({children}: {children: ComponentChildren}) => <div class="cards">{children}</div>;
