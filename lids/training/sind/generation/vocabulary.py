"""The words that made-up databases are named with. They shape the training data, and nothing else.

The models see only how names relate to each other, so these lists need variety and not coverage.
"""


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


# Each thing that a table may list, with what else a column that refers to it may be called.
SUBJECTS = {
    name.strip(): _listed(others)
    for name, others in (
        line.split(":")
        for line in """account: payer, holder, ledger
        address: location, destination, residence
        airport: origin, destination, hub
        album: record, release
        animal: mother, sire, pet
        article: paper, source, citation
        artist: performer, singer, painter
        asset: equipment, item, machine
        author: writer, creator, editor
        bank: lender, issuer
        book: title, volume, publication
        branch: office, outlet, site
        brand: make, label, manufacturer
        building: site, hall, facility
        campaign: promotion, offer
        channel: medium, source, network
        city: town, birthplace, capital
        claim: case, request
        club: team, society, side
        company: employer, firm, owner
        contract: agreement, deal
        cost center: unit, budget
        country: nation, nationality, origin
        course: class, prerequisite, subject
        currency: money, denomination
        customer: client, buyer, purchaser
        department: division, unit, section
        device: sensor, terminal, phone
        district: area, zone, constituency
        doctor: physician, surgeon, prescriber
        document: file, attachment, report
        driver: operator, courier
        drug: medication, treatment
        employee: manager, supervisor, clerk, approver
        event: meeting, occasion, session
        farm: producer, grower
        film: movie, picture, sequel
        flight: leg, connection, trip
        game: match, fixture
        hospital: clinic, facility, provider
        hotel: property, lodging
        invoice: bill, statement
        job: position, occupation, vacancy
        language: locale, tongue
        league: competition, division
        loan: credit, mortgage
        material: component, ingredient, part
        member: subscriber, sponsor, guest
        museum: gallery, venue
        order: purchase, sale, booking
        organization: employer, institution, agency
        patient: subject, case, person
        payment: transaction, transfer
        person: owner, father, winner, contact
        plant: factory, works, site
        player: captain, scorer, athlete
        policy: cover, plan
        port: harbor, origin, destination
        post: message, thread, answer
        product: item, article, goods
        project: program, initiative
        purchase order: requisition, order
        region: territory, area, market
        restaurant: venue, business
        room: venue, office, location
        route: line, service
        sales rep: agent, seller, owner
        sample: specimen, probe
        school: college, academy, institution
        ship: vessel, boat, carrier
        shipment: delivery, parcel, consignment
        song: track, single
        species: taxon, host, organism
        stadium: venue, ground, arena
        station: stop, origin, terminus
        store: shop, outlet, retailer
        student: pupil, learner, candidate
        supplier: vendor, provider, seller
        task: issue, activity, blocker
        teacher: instructor, advisor, tutor
        team: winner, opponent, squad
        ticket: incident, case, request
        user: author, owner, assignee, friend
        vehicle: car, truck, unit
        warehouse: depot, location, source
        work item: story, job""".splitlines()
    )
}
ROLES = _listed(
    "home, away, from, to, source, target, primary, secondary, billing, shipping, current, "
    "previous, first, last, main, default, assigned, preferred, old, new, start, end, winning"
)
SELF_ROLES = _listed("parent, reports to, head, previous, replaced by, belongs to, superior, root")
AGENT_ROLES = _listed("created by, updated by, approved by, sold by, assigned to, handled by")
CHOSEN_ROLES = _listed("head, chair, lead, seat, main, latest, favorite, contact, flagship, best")
PANELS = _listed("conditions, rates, targets, tariffs, quotas, census, indicators")
PLACES = _listed("zone, market, depot, origin, sector, area code")
PERIODS = _listed("as of, slot, period start, valid on, term, time")
PEOPLE = _listed("doctor, driver, employee, member, person, sales rep, teacher, user")
LOOKUPS = _listed("type, status, category, group, class, level, stage, method, reason, kind, size")
EVENTS = _listed(
    "sale, visit, review, transaction, log, history, reading, result, booking, inspection, "
    "activity, stock, forecast, rating, assignment, usage, movement, budget, score, entry"
)
DETAILS = _listed("line, item, detail, step, version, part, note, period")
ORDINALS = _listed("line no, line, seq, position, number, step, version, sort order, nr, round")
EXTENSIONS = _listed("detail, profile, info, extra, summary, settings, stats, description")
COUNTS = _listed(
    "quantity, qty, units, age, rating, score, level, points, wins, losses, goals, floors, beds, "
    "seats, stars, priority, grade, days, hours, minutes, weeks, children, visits, attempts, "
    "stock, capacity, duration, size, height, weight, length, experience, tenure, errors, clicks, "
    "votes, pages, credits, laps, cylinders, doors, dose, trial, wave, block, group, period, week, "
    "month, day, hour, quarter, education, severity, x, y, n, x1, x2, y1, v3, q1, q2, item 4"
)
RANKS = _listed("rank, ranking, position, sort order, place, display order, sequence, seed, pick")
AMOUNTS = _listed(
    "price, cost, amount, total, salary, revenue, balance, rate, latitude, longitude, discount, "
    "tax, margin, area, population, income, temperature, value, share, distance, budget, volume"
)
TIMES = _listed(
    "date, created at, updated, start date, end date, due date, birth date, opened, when"
)
TEXTS = _listed("name, title, description, label, full name, comment, email, url, phone, notes")
CATEGORIES = _listed(
    "city, country, state, color, gender, status, type, category, segment, first name, last name, "
    "nationality, location, brand, genre, unit, source, weekday, currency, language"
)
ALTERNATE_KEYS = _listed("code, sku, number, slug, name, reference, tag, abbreviation, barcode")
CODES = _listed("zip, postal code, external id, legacy id, batch no, session id, account number")
COUNTERS = _listed(
    "Unnamed: 0, Unnamed: 0, Unnamed: 0, rownames, rownames, index, ROW_ID, row_id, RowNumber, "
    "row, X, Sr No, #, key_id, record_no, _line, Obs, lfd_nr"
)
# The last word of a key's name. Those that no list of the product knows are there on purpose.
MARKERS = _listed("id, id, id, id, id, id, id, id, id, id, id, id, key, key, no, code, number, sk")
UNKNOWN_MARKERS = _listed("seq, sid, oid, wid, rec, handle, ident, tag, kod, cle, nummer, chave")
ARCHIVES = _listed("archive, old, backup, 2019, previous, export/old, tmp, staging")
FOLDERS = _listed("north, south, east, crm, erp, raw, master, finance, 2023, 2024, team a, eu")
