import type { RunContext } from 'chatlane';

const SIZES = ['S', 'M', 'L'].map((size) => ({ id: size, label: size }));
const MEALS = [
  { id: 'meat', label: 'Meat' },
  { id: 'veg', label: 'Vegetarian' },
];

export async function signUp(context: RunContext, save: (guest: object) => Promise<void>) {
  const name = await context.ask({ body: 'What name shall we put on your badge?' });
  const size = name && (await choose(context, 'Which shirt size?', SIZES));
  const meal = size && (await choose(context, 'And for lunch?', MEALS));
  if (!name || !meal) return context.reply('I have not signed you up. Write to me to start again.');

  await context.once('save', () => save({ name: name.text, size, meal }));
  return context.reply(`See you there, ${name.text}!`);
}

/** Asks until the answer is one of the options, or none comes. */
async function choose(context: RunContext, body: string, options: typeof MEALS) {
  let answer = await context.ask({ body, options });
  while (answer && !answer.option) answer = await context.ask({ body: `Please pick one. ${body}`, options });
  return answer?.option;
}
