export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** A string always becomes text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function setText(id: string, text: string): void {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}

/** Changes only what differs, so that a selection outlasts an update. */
export function setChildren(parent: Node, children: readonly Node[]): void {
  const old = [...parent.childNodes];
  for (const extra of old.slice(children.length)) extra.remove();
  for (const [at, child] of children.entries()) {
    const current = old[at];
    if (!current) parent.appendChild(child);
    else if (current.isEqualNode(child)) continue;
    else if (child.hasChildNodes() && current.cloneNode().isEqualNode(child.cloneNode())) {
      setChildren(current, [...child.childNodes]);
    } else current.replaceWith(child);
  }
}
