/** What a search found. Each hit opens its recording and plays from there. */

import { clock } from "../model/time";
import { json, usePolled } from "../ui/http";
import { Icon } from "../ui/Icon";
import { counted } from "../ui/Row";
import { type Hit, linkTo } from "./api";

export function Hits({ query }: { query: string }) {
  const { value, fault } = usePolled(
    () => json<{ hits: Hit[]; more: boolean }>(`library/search?${new URLSearchParams({ q: query })}`),
    () => Infinity,
    [query],
  );
  const found =
    value &&
    (value.more
      ? `The first ${value.hits.length} results. Type more to narrow them.`
      : counted(value.hits.length, "result"));
  return (
    <>
      <p class="faint" role="status">
        {fault?.message ?? (value?.hits.length === 0 ? "Nothing was found." : found)}
      </p>
      <ul class="rows">
        {value?.hits.map(({ id, name, speaker, time, text }, index) => (
          <li key={index}>
            <a class="row hit" href={linkTo(id, speaker === null ? undefined : time)}>
              <Icon name={speaker === null ? "lanes" : text ? "play" : "people"} />
              <span class="grow">
                {text ? (
                  <span class="quote" dir="auto">
                    {text[0]}
                    <mark>{text[1]}</mark>
                    {text[2]}
                  </span>
                ) : (
                  <span class="name">{speaker ?? name}</span>
                )}
                <span class="faint">
                  {speaker === null ? "Recording" : [text && speaker, name, clock(time)].filter(Boolean).join(" · ")}
                </span>
              </span>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
