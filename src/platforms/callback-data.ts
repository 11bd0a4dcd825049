/** A button's id and value, as the Telegram and WhatsApp adapters read them from a click. */
export function toCallbackData({ id, value }: { id: string; value?: string }): string {
  return `chat:${JSON.stringify({ a: id, v: value })}`;
}
