export interface Order {
  item: string;
  status: string;
  paidEuros: number;
  refundedEuros: number;
}

export type Orders = Map<string, Order>;

/** Made-up orders, in memory. A real bot would call the shop's own system. */
export function sampleOrders(): Orders {
  return new Map([
    ['1042', { item: 'a teapot', status: 'delivered', paidEuros: 24, refundedEuros: 0 }],
    ['1043', { item: 'six cups', status: 'on its way', paidEuros: 18, refundedEuros: 0 }],
  ]);
}
