/** Times as people read them. */

export function clock(seconds: number, decimals = 0): string {
  const cut = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  const minutes = Math.floor(cut / 60);
  const rest = (cut % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

export function length(seconds: number): string {
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
