import { setup } from "./api";

const languages = Object.entries(setup.languages).sort(([, a], [, b]) => a.localeCompare(b));

export function Language({
  value,
  disabled,
  onChange,
}: {
  value?: string;
  disabled?: boolean;
  onChange?: (code: string) => void;
}) {
  return (
    <label>
      Language
      <select
        name="language"
        value={value}
        disabled={disabled}
        onChange={(event) => onChange?.(event.currentTarget.value)}
      >
        <option value="">Find out</option>
        {languages.map(([code, name]) => (
          <option key={code} value={code}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
