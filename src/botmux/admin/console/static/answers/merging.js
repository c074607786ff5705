// Merges two people's changes to one entry, part by part.

import { t } from "../language.js";

// Items of these are added and removed one by one, so they never conflict.
const SETS = ["questions", "not_for"];
const labels = () => ({
  answers: t("Answer", "答案"),
  category: t("Category", "分类"),
  follow_ups: t("Follow-up buttons", "后续按钮"),
  only_for: t("Only for", "仅适用于"),
  valid_from: t("From", "生效时间"),
  valid_until: t("Until", "截止时间"),
  urgent: t("Urgent", "紧急"),
});

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const cellOf = (cells, name) => (Object.hasOwn(cells, name) ? cells[name] : "");

function mergedSet(base, mine, theirs) {
  const [leading, other] = !base.length || same(mine, base) ? [theirs, mine] : [mine, theirs];
  const kept = leading.filter((one) => other.includes(one) || !base.includes(one));
  const all = [...new Set([...kept, ...other.filter((one) => !base.includes(one))])];
  return all.length ? all : mine;
}

/**
 * Both began from `base`. Where they changed the same part differently the entry has mine, and that part is among the
 * `conflicts`, each with a way to `put` a value into an entry.
 */
export function merged(base, mine, theirs) {
  const entry = structuredClone(theirs);
  const conflicts = [];

  function part(label, get, put) {
    const [old, my, their] = [base, mine, theirs].map(get);
    if (same(my, old)) return;
    put(entry, my);
    if (!same(their, old) && !same(their, my)) conflicts.push({ label, mine: my, theirs: their, put });
  }

  const { answers, ...others } = labels();
  for (const name of SETS) entry[name] = mergedSet(base[name], mine[name], theirs[name]);
  // One may have changed the Chinese answer, and the other the English one.
  const inStep = [mine, theirs].every((one) => one.answers.length === base.answers.length);
  for (const at of inStep ? base.answers.keys() : [])
    part(
      answers,
      (one) => one.answers[at],
      (one, value) => (one.answers[at] = value),
    );
  for (const [name, label] of Object.entries(inStep ? others : labels()))
    part(
      label,
      (one) => one[name],
      (one, value) => (one[name] = value),
    );
  for (const name of Object.keys({ ...base.other_columns, ...mine.other_columns }))
    part(
      name,
      (one) => cellOf(one.other_columns, name),
      (one, value) => (one.other_columns = { ...one.other_columns, [name]: value }),
    );
  return { entry, conflicts };
}
