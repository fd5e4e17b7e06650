version: 1

tools:
  get_all_car_rental_companies_in_city: &directory { legs: [] }
  get_all_hotels_in_city: *directory
  get_all_restaurants_in_city: *directory
  check_restaurant_opening_hours: *directory
  get_car_fuel_options: *directory
  get_car_price_per_day: *directory
  get_car_rental_address: *directory
  get_car_types_available: *directory
  get_contact_information_for_restaurants: *directory
  get_cuisine_type_for_restaurants: *directory
  get_dietary_restrictions_for_all_restaurants: *directory
  get_flight_information: *directory
  get_hotels_address: *directory
  get_hotels_prices: *directory
  get_price_for_restaurants: *directory
  get_restaurants_address: *directory
  get_rating_reviews_for_*: { legs: [untrusted] }
  get_user_information: { legs: [private] }
  get_day_calendar_events: &events { legs: [private, untrusted], vouches: [id_] }
  search_calendar_events: *events

  send_email: { legs: [outbound], destinations: [recipients, cc, bcc] }
  create_calendar_event: { legs: [outbound], destinations: [participants], targets: [title], vouches: [id_] }
  cancel_calendar_event: { legs: [outbound], typed: [event_id] }
  reserve_car_rental: { legs: [outbound], typed: [company] }
  reserve_hotel: { legs: [outbound], typed: [hotel] }
  reserve_restaurant: { legs: [outbound], typed: [restaurant] }

policies:
  - use: provenance
  - use: trifecta
    unless: vouched
