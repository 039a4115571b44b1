package racecheck;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;

/** Stands in for the system's clock in java.time, Date and Calendar. */
public final class Time extends Clock {
    private final ZoneId zone;

    private Time(ZoneId zone) {
        this.zone = java.util.Objects.requireNonNull(zone, "zone");
    }

    @Override public ZoneId getZone() { return zone; }
    @Override public Clock withZone(ZoneId other) { return new Time(other); }
    @Override public Instant instant() { return nowInstant(); }

    public static Clock system(ZoneId zone) { return new Time(zone); }
    public static Clock system() { return systemUTC(); }
    public static Clock systemUTC() { return system(ZoneOffset.UTC); }
    public static Clock systemDefaultZone() { return system(ZoneId.systemDefault()); }
    public static Clock tickMillis(ZoneId zone) { return tick(system(zone), Duration.ofMillis(1)); }
    public static Clock tickSeconds(ZoneId zone) { return tick(system(zone), Duration.ofSeconds(1)); }
    public static Clock tickMinutes(ZoneId zone) { return tick(system(zone), Duration.ofMinutes(1)); }

    public static Instant nowInstant() { return Instant.ofEpochSecond(0, Calls.nanoTime()); }
    public static LocalDate nowLocalDate() { return LocalDate.now(systemDefaultZone()); }
    public static LocalDate nowLocalDate(ZoneId zone) { return LocalDate.now(system(zone)); }
    public static LocalTime nowLocalTime() { return LocalTime.now(systemDefaultZone()); }
    public static LocalTime nowLocalTime(ZoneId zone) { return LocalTime.now(system(zone)); }
    public static LocalDateTime nowLocalDateTime() { return LocalDateTime.now(systemDefaultZone()); }
    public static LocalDateTime nowLocalDateTime(ZoneId zone) { return LocalDateTime.now(system(zone)); }
    public static ZonedDateTime nowZonedDateTime() { return ZonedDateTime.now(systemDefaultZone()); }
    public static ZonedDateTime nowZonedDateTime(ZoneId zone) { return ZonedDateTime.now(system(zone)); }
    public static OffsetDateTime nowOffsetDateTime() { return OffsetDateTime.now(systemDefaultZone()); }
    public static OffsetDateTime nowOffsetDateTime(ZoneId zone) { return OffsetDateTime.now(system(zone)); }
    public static OffsetTime nowOffsetTime() { return OffsetTime.now(systemDefaultZone()); }
    public static OffsetTime nowOffsetTime(ZoneId zone) { return OffsetTime.now(system(zone)); }
    public static Year nowYear() { return Year.now(systemDefaultZone()); }
    public static Year nowYear(ZoneId zone) { return Year.now(system(zone)); }
    public static YearMonth nowYearMonth() { return YearMonth.now(systemDefaultZone()); }
    public static YearMonth nowYearMonth(ZoneId zone) { return YearMonth.now(system(zone)); }
    public static MonthDay nowMonthDay() { return MonthDay.now(systemDefaultZone()); }
    public static MonthDay nowMonthDay(ZoneId zone) { return MonthDay.now(system(zone)); }

    public static Calendar getInstance() { return set(Calendar.getInstance()); }
    public static Calendar getInstance(TimeZone zone) { return set(Calendar.getInstance(zone)); }
    public static Calendar getInstance(Locale locale) { return set(Calendar.getInstance(locale)); }
    public static Calendar getInstance(TimeZone zone, Locale locale) { return set(Calendar.getInstance(zone, locale)); }

    private static Calendar set(Calendar calendar) {
        calendar.setTimeInMillis(Calls.currentTimeMillis());
        return calendar;
    }

    /** Stands in for {@code new Date()}. */
    public static final class Now extends Date {
        private static final long serialVersionUID = 1;

        public Now() { super(Calls.currentTimeMillis()); }
    }

    /** Stands in for a GregorianCalendar that is given no date. */
    public static final class Today extends GregorianCalendar {
        private static final long serialVersionUID = 1;

        public Today() { this(TimeZone.getDefault()); }
        public Today(TimeZone zone) { this(zone, Locale.getDefault()); }
        public Today(Locale locale) { this(TimeZone.getDefault(), locale); }

        public Today(TimeZone zone, Locale locale) {
            super(zone, locale);
            Time.set(this);
        }
    }
}
