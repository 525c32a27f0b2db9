import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";
import { tell } from "./Toast";

export interface ButtonProps extends Omit<ComponentProps<"button">, "icon" | "label"> {
  icon?: IconName;
  /** For a button with no text. */
  label?: string;
  keys?: string;
  /** On a narrow screen the icon stands for the text. */
  short?: boolean;
  /** The reason, which a plain disabled button could not give to a keyboard or a finger. */
  unavailable?: string | false;
}

/** A click leaves the focus where it was, so that typing goes on and Space still plays. */
function keepFocus(event: MouseEvent): void {
  event.preventDefault();
  document.querySelector<HTMLElement>(".name-field :focus")?.blur();
}

export function Button({ icon, label, keys, short, unavailable, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      aria-label={label}
      aria-disabled={unavailable ? true : undefined}
      title={unavailable || (label && keys ? `${label} (${keys})` : (label ?? keys))}
      onMouseDown={keepFocus}
      onClick={unavailable ? () => tell(unavailable) : onClick}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {short ? <span class="short">{children}</span> : children}
    </button>
  );
}
