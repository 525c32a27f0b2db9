import { useLayoutEffect, useRef, useState } from "preact/hooks";

const MAX_LETTERS = 200;

interface Props {
  label: string;
  value: string;
  focused?: boolean;
  onChange: (name: string) => void;
}

/** A name that is typed over in place. It wraps, so that all of it is always seen. */
export function NameField({ label, value, focused, onChange }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<string>();
  const [touched, setTouched] = useState(false);
  const text = typed ?? value;
  useLayoutEffect(() => void (focused && field.current!.focus()), [focused]);
  const settle = () => {
    const name = field.current?.value.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
    setTyped(undefined);
    if (typed !== undefined && name && name !== value) onChange(name);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.isComposing) settle();
    else if (event.key === "Escape" && typed !== undefined) setTyped(undefined);
    else return;
    event.preventDefault();
  };
  // The click that brings the focus selects the whole name; a later one places the caret.
  const onMouseDown = (event: MouseEvent) => {
    if (document.activeElement === field.current) return;
    event.preventDefault();
    field.current!.focus();
  };
  return (
    <span class="name-field" data-text={text}>
      <textarea
        ref={field}
        rows={1}
        dir="auto"
        spellcheck={false}
        maxLength={MAX_LETTERS}
        aria-label={label}
        title="Type to rename"
        data-settled={String(typed === undefined)}
        data-touched={touched ? "" : undefined}
        value={text}
        onInput={(event) => (setTyped(event.currentTarget.value), setTouched(true))}
        onFocus={(event) => event.currentTarget.select()}
        onMouseDown={onMouseDown}
        onKeyDown={onKeyDown}
        onBlur={() => (settle(), setTouched(false))}
      />
    </span>
  );
}
