/** The customer's subscription. */
export const subscriptionId = "11111111-1111-1111-1111-111111111111";

/** The Lighthouse definition that the subscription is delegated to. */
export const definitionId = `/subscriptions/${subscriptionId}/providers/Microsoft.ManagedServices/registrationDefinitions/22222222-2222-2222-2222-222222222222`;
