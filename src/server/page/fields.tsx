// These fields keep what is typed through every update of the page. `value` is only where they start.

interface FieldProps {
  readonly label: string;
  readonly name: string;
  readonly value?: string;
}

export function TextField({ label, name, value, hint }: FieldProps & { hint?: string }) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        name={name}
        defaultValue={value}
        placeholder={hint}
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
      />
    </label>
  );
}

export function ChoiceField({
  label,
  name,
  value = "",
  options,
}: FieldProps & { options: readonly (readonly [value: string, title: string])[] }) {
  // A link may ask for what the list lacks, such as two kinds.
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} aria-label={label}>
        {all.map(([option, title]) => (
          <option
            key={option}
            value={option}
            ref={(element) => void element?.toggleAttribute("selected", option === value)}
          >
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}
